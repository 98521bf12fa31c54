//! What must go and what must stay.

use serde_json::{Value, json};

use super::MAX_TEXT;

fn scrubbed(text: &str) -> String {
    let mut text = text.into();
    super::text(&mut text);
    text.into_owned()
}

fn stored(key: &str, value: &str, keep_content: bool) -> Option<String> {
    let mut attributes = vec![(key.into(), value.into())];
    super::attributes(&mut attributes, keep_content);
    attributes.pop().map(|(_, value)| value.into_owned())
}

/// Reports every wrong row at once. A result must also be its own result.
fn assert_all<'a>(rows: impl IntoIterator<Item = (&'a str, &'a str)>) {
    let rows = rows.into_iter().flat_map(|(text, expected)| [(text, expected), (expected, expected)]);
    let wrong: Vec<_> = rows
        .filter(|(text, expected)| scrubbed(text) != *expected)
        .map(|(text, _)| format!("{text}  ->  {}", scrubbed(text)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_its_shape_gives_away_goes() {
    assert_all([
        ("no user a.b+c@mail.example.co.uk.", "no user [email]."),
        ("no user zoë@example.com", "no user [email]"),
        ("/users/a%40example.com/orders", "/users/[email]/orders"),
        ("bad eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln here", "bad [token] here"),
        ("at /cb?debug&code=abc now", "at /cb now"),
        ("key sk_test_0123456789abcdef", "key [token]"),
        ("bad -----BEGIN RSA PRIVATE KEY-----\nMIIB+a/c=\n-----END RSA PRIVATE KEY----- here", "bad [token] here"),
        ("card 4242 4242 4242 4242 declined", "card [card] declined"),
        ("4111111111111111, 3782-822463-10005", "[card], [card]"),
        ("postgres://app:p@ss@db.example/x", "postgres://[credentials]@db.example/x"),
        ("GET https://a.example/s?q=cats&n=1 failed", "GET https://a.example/s failed"),
        ("at f (https://a.example/app.js?v=12:10:5)", "at f (https://a.example/app.js:10:5)"),
        ("GET /reset/9f86d081884c7d659a2feaa0c55ad015 gave 500", "GET /reset/:id gave 500"),
        ("at https://a.example/r/3f2a9c1e-aaaa-4bcd-beef-0c9d8e7f6a5b:10:5", "at https://a.example/r/:id:10:5"),
    ]);
}

#[test]
fn a_labelled_secret_goes_whole() {
    assert_all([
        (r#"{"password": "two words", "n": 1}"#, r#"{"password": "[token]", "n": 1}"#),
        (r#"{"password":"a \"b\" c\\","n":1}"#, r#"{"password":"[token]","n":1}"#),
        (r#"{"password": "this is it"}"#, r#"{"password": "[token]"}"#),
        (r#"{"pin_secret":1234,"n":1}"#, r#"{"pin_secret":"[token]","n":1}"#),
        (r#"{"credentials":{"a":"}","b":[1]},"n":1}"#, r#"{"credentials":"[token]","n":1}"#),
        (r#"{\"token\":\"ab \\\"c\",\"n\":1}"#, r#"{\"token\":\"[token]\",\"n\":1}"#),
        (r#"{"password": "cut sho"#, r#"{"password": "[token]"#),
        ("{ password: 'it is \"x\"' }", "{ password: '[token]' }"),
        ("{'api_key': b'abc'}", "{'api_key': b'[token]'}"),
        ("{\"password\"=>\"a b\"}", "{\"password\"=>\"[token]\"}"),
        ("password=ab&cd", "password=[token]"),
        ("password=a;b,c'd failed", "password=[token] failed"),
        ("pwd=x", "pwd=[token]"),
        ("user[password]=hunter2", "user[password]=[token]"),
        (r#"{"body":"password=abc","n":1}"#, r#"{"body":"password=[token]","n":1}"#),
        ("Server=db;Password=two words;Pooling=true", "Server=db;Password=[token];Pooling=true"),
        ("password: swordfish", "password: [token]"),
        ("Password: correct horse battery, user: 7", "Password: [token], user: 7"),
        (
            "passwordNew=hunter2 newPassword: 'x' password2=y",
            "passwordNew=[token] newPassword: '[token]' password2=[token]",
        ),
        ("password_confirmation: hunter2", "password_confirmation: [token]"),
        ("SECRET_KEY=django-insecure-x!(y PGPASSWORD=z", "SECRET_KEY=[token] PGPASSWORD=[token]"),
        ("AWS_SECRET_ACCESS_KEY = wJalr/K7MDENG", "AWS_SECRET_ACCESS_KEY = [token]"),
        ("access_token=abcd1234&x", "access_token=[token]&x"),
        ("X-Api-Key: abcdefghij", "X-Api-Key: [token]"),
        ("Invalid API key: 7f3kq9z1 was revoked", "Invalid API key: [token] was revoked"),
        ("token: my-secret-value", "token: [token]"),
        ("token: Bearer abc123.DEF-456", "token: Bearer [token]"),
        ("Cookie: sid=abc; theme=dark\nHost: x", "Cookie: [token]\nHost: x"),
        ("Set-Cookie: a=b; Path=/; HttpOnly", "Set-Cookie: [token]"),
        ("/cart;jsessionid=1A2B3C", "/cart;jsessionid=[token]"),
        ("Authorization: Bearer abc123.DEF-456", "Authorization: Bearer [token]"),
        ("Authorization: Token abcdef was refused", "Authorization: Token [token] was refused"),
        ("authorization: Splunk 9f86-d081", "authorization: Splunk [token]"),
        ("Authorization: 9f86d081", "Authorization: [token]"),
        ("Authorization: Digest username=\"a\", response=\"6629f\"\nHost: x", "Authorization: Digest [token]\nHost: x"),
        ("{'Proxy-Authorization': ['Token abc']}", "{'Proxy-Authorization': [token]}"),
        ("Authorization: OAuth abcdefgh", "Authorization: OAuth [token]"),
        ("pass=abc pin=1234 password[0]=x", "pass=[token] pin=[token] password[0]=[token]"),
        (r#"{"pass":"a b","session":"9f86"}"#, r#"{"pass":"[token]","session":"[token]"}"#),
        ("STRIPE_KEY=abc123 signature=9f86", "STRIPE_KEY=[token] signature=[token]"),
        ("api_key: abcdef", "api_key: [token]"),
        ("Incorrect API key provided: 7f3kq9z1b2c8.", "Incorrect API key provided: [token]."),
        ("Invalid token 7f3kq9z1b2c8 for ann", "Invalid token [token] for ann"),
        ("the password is hunter2; the password was 'a b'", "the password is [token]; the password was '[token]'"),
        ("Failed to connect with password: two words", "Failed to connect with password: [token]"),
        ("{ token: abcdef, user: bob, pass: swordfish }", "{ token: [token], user: bob, pass: [token] }"),
        ("login as bob pass: hunter2 failed", "login as bob pass: [token]"),
        ("Wrong password for user bob: hunter2", "Wrong password for user bob: [token]"),
        ("the password for bob is 'a b'", "the password for bob is '[token]'"),
        ("curl -u bob:s3cret https://a.example", "curl -u [credentials] https://a.example"),
        ("{&quot;password&quot;:&quot;a b&quot;}", "{&quot;password&quot;:&quot;[token]&quot;}"),
        ("{&#39;api_key&#39;: &#39;abc&#39;}", "{&#39;api_key&#39;: &#39;[token]&#39;}"),
        (r"{\u0022token\u0022:\u0022abc\u0022}", r"{\u0022token\u0022:\u0022[token]\u0022}"),
        ("%7B%22password%22%3A%22a%20b%22%7D", "%7B%22password%22%3A%22[token]%22%7D"),
        ("mysql --password hunter2 -h db", "mysql --password [token] -h db"),
        ("<password>two words</password>", "<password>[token]</password>"),
        ("Wrong password \"two words\" given", "Wrong password \"[token]\" given"),
    ]);
}

#[test]
fn the_arguments_that_pydantic_quotes_go() {
    assert_all([
        (
            "2 validation errors\ncity\n  Field required [type=missing, input_value={'town': 'A, b]'}, input_type=dict]\n\
             n\n  Bad [type=int_parsing, input_value='x', input_type=str]",
            "2 validation errors\ncity\n  Field required [type=missing, input_value=[input], input_type=dict]\n\
             n\n  Bad [type=int_parsing, input_value=[input], input_type=str]",
        ),
        ("[type=missing, input_value={'town': 'Le", "[type=missing, input_value=[input]"),
        ("[{'loc': ('city',), 'input': {'town': 'Leeds'}}]", "[{'loc': ('city',), 'input': [input]}]"),
    ]);
}

#[test]
fn what_only_looks_like_a_secret_stays() {
    let texts = [
        "Invalid token: expired",
        "password: must be 8 characters",
        "refresh token: NetworkError",
        "Failed to refresh token: TypeError: Failed to fetch",
        "Could not get token: 401 Unauthorized",
        "refresh_token: invalid_grant",
        "Failed to get token: interaction_required",
        "Failed to get token: auth/network-request-failed",
        "refresh token: net::ERR_FAILED",
        "Failed to get token: [object Object]",
        "Error resetting password: link expired",
        "Failed to load credentials: file not found",
        "password: 8 characters minimum",
        "password: don't match",
        "password: muss mindestens 8 Zeichen lang sein",
        "password: doit contenir 8 caractères",
        "Bad refresh token: stale",
        "Wrong password for user bob: try again",
        "PASS: saves the place",
        "Unexpected token: identifier",
        "the password is too short; token limit is 4096; first pass: 3 rows; session: 7 calls; shipping=2",
        r#"{"pin":{"lat":1},"pass":true}"#,
        "    token = self.get_token()\n    password = request.form[\"password\"]",
        "Error validating token: audience does not match",
        "Invalid API key: please check your settings",
        "Failed to reset password: user not found",
        "password: String must contain at least 8 character(s)",
        "Password: Required, email: Invalid",
        r#"{"password":["This field is required."],"token":null}"#,
        r#"{"password":"must be at least 8 characters"}"#,
        r#"[{"path":["password"],"message":"Too short"}]"#,
        "Missing secret: STRIPE_KEY",
        "TokenExpiredError: jwt expired",
        "PasswordMismatchError: they differ",
        "Authorization: missing",
        "Authorization: Token expired",
        "Authorization failed: no role",
        "Cookie: too large",
        "max_tokens: 4096, token_type=bearer, password_length=5, tokenizer: gpt2x",
        "secretary: Bob; author: Ann; key: 7; inside=yes; bypass=on",
        "Unexpected token '<' in JSON; Unexpected token: }",
        "Invalid input: expected string",
        "token == null at auth::token::verify",
        "at getToken (https://a.example/login/token:10:5)",
        "save@https://a.example/app.js:1:2",
        "save@app.min.js:1:2",
        "at f (https://a.example/_next/V1StGXR8_Z5jdHi6B-myT/9f86d081884c7d659a2f.js:1:2)",
        "https://cdn.example/react@18.2.0/index.js",
        "https://a.example/node_modules/@scope/lib/x.js",
        "at 1700000000123 order 4242424242424241",
        "Basic validation failed; is it ready? a=b",
        "no order 3f2a9c1e-aaaa-4bcd-beef-0c9d8e7f6a5b",
    ];
    assert_all(texts.map(|text| (text, text)));
}

#[test]
fn credentials_and_addresses_are_dropped_whatever_the_app_asked() {
    for key in [
        "http.request.header.authorization",
        "http.request.header.Proxy-Authorization",
        "http.request.header.x_api_key",
        "http.request.header.x-hub-signature-256",
        "http.request.header.x-forwarded-for",
        "http.request.header.cf-connecting-ip",
        "http.response.header.set-cookie",
        "rpc.grpc.request.metadata.x-auth",
        "db.password",
        "app.accessToken",
        "aws.secret_access_key",
        "mcp.request.argument.password",
        "client.address",
        "net.sock.peer.addr",
        "url.query",
    ] {
        assert_eq!(stored(key, "value", true), None, "{key}");
    }
}

#[test]
fn content_is_kept_only_if_asked_for_and_never_with_its_credentials() {
    let content = r#"{"to":"ann@example.com","password":"two words"}"#;
    for key in [
        "gen_ai.tool.call.arguments",
        "gen_ai.tool.call.result",
        "gen_ai.input.messages",
        "gen_ai.system_instructions",
        "gen_ai.prompt.0.content",
        "gen_ai.completion.0.tool_calls.0.arguments",
        "traceloop.entity.input",
        "traceloop.entity.output",
        "input.value",
        "llm.output_messages.0.message.content",
        "retrieval.documents.0.document.content",
        "ai.toolCall.args",
        "ai.response.text",
        "langfuse.observation.input",
        "mlflow.spanInputs",
        "mcp.request.argument.size",
        "mcp.tool.result.content",
        "mcp.response.value",
        "mcp.user_intent",
        "tool_response",
        "gcp.vertex.agent.llm_request",
        "http.request.body",
        "db.query.parameter.0",
        "process.command_args",
    ] {
        assert_eq!(stored(key, content, false), None, "{key}");
        assert_eq!(stored(key, content, true).unwrap(), content.replace("two words", "[token]"), "{key}");
    }
}

#[test]
fn other_attributes_stay_and_lose_only_what_is_private() {
    for key in [
        "gen_ai.usage.input_tokens",
        "gen_ai.request.max_tokens",
        "gen_ai.request.model",
        "gen_ai.response.finish_reasons",
        "gen_ai.token.type",
        "gen_ai.prompt.name",
        "gen_ai.tool.call.id",
        "llm.token_count.prompt",
        "http.request.body.size",
        "http.request.header.content-type",
        "http.response.status_code",
        "mcp.session.id",
        "traceloop.entity.name",
        "toolwatch.result.size",
        "cache.result",
        "db.query.text",
        "server.address",
        "n",
        "value",
    ] {
        assert_eq!(stored(key, "4111111111111111", false).as_deref(), Some("4111111111111111"), "{key}");
    }
    for (key, value, expected) in [
        ("user.id", "ann@example.com", "ann@example.com"),
        ("note", "ann@example.com sent Bearer abc123.DEF", "[email] sent Bearer [token]"),
        ("db.connection_string", "Host=db;Password=x y", "Host=db;Password=[token]"),
        (
            "http.request.header.referer",
            r#"["https://a.example/r/9f86d081884c7d659a2f?q=1"]"#,
            r#"["https://a.example/r/:id"]"#,
        ),
        ("url.full", "https://a.example/r/9f86d081884c7d659a2f#code=1", "https://a.example/r/:id"),
        ("url.full", "https://a.example/#/orders/7?q=1", "https://a.example/#/orders/7"),
        ("url.template", "/orders/:id/*", "/orders/:id/*"),
        ("toolwatch.registered_path", "/r/9f86d081884c7d659a2f", "/r/:id"),
        ("toolwatch.validation.pointer", "/to/ann@example.com/9f86d081884c7d659a2f", "/to/[email]/:id"),
        ("toolwatch.validation.pointer", "/user/password", "/user/password"),
    ] {
        assert_eq!(stored(key, value, false).unwrap(), expected);
    }
}

#[test]
fn a_descriptor_stays_json_and_keeps_its_parameters() {
    let descriptor = |email: &str, secret: &str| {
        json!({"description": format!("Signs in \"{email}\""), "inputSchema": {"required": ["password"], "properties": {
            "password": {"type": "string", "description": "The password", "minLength": 8, "default": secret},
            "to": {"enum": [email], "pattern": "^a?b=token:\\w+@x.com$"},
            email: {},
        }}})
    };
    let store = |text: &str| stored("toolwatch.descriptor", text, false).unwrap();
    let parsed = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    assert_eq!(parsed(store(&descriptor("ann@example.com", "hunter2").to_string())), descriptor("[email]", "[token]"));
    assert_eq!(parsed(store(r#"{"description": "ann\u0040example.com"}"#)), json!({"description": "[email]"}));
    assert_eq!(store(r#"{ "n": 1.0 }"#), r#"{ "n": 1.0 }"#);
    let long = json!({"name": "a", "enum": vec!["some value"; 10_000]});
    assert_eq!(parsed(store(&long.to_string())), json!({"name": "a", "enum": vec!["some value"; 100]}));
}

#[test]
fn what_becomes_a_rollups_key_is_short() {
    for key in ["toolwatch.validation.pointer", "toolwatch.descriptor.fingerprint", "error.type"] {
        assert_eq!(stored(key, &"/ab".repeat(5000), false).unwrap().len(), super::MAX_NAME, "{key}");
    }
}

#[test]
fn a_cut_falls_between_characters() {
    let text = format!("{}😀", " ".repeat(MAX_TEXT - 2));
    assert_eq!(scrubbed(&text).len(), MAX_TEXT - 2);
}

#[test]
fn no_jumble_of_labels_and_quotes_panics() {
    let parts = [
        "password",
        "token",
        "Cookie",
        "Authorization",
        "input_value",
        "Bearer",
        "'loc':",
        "input",
        "--",
        "b",
        "é",
        "😀",
    ];
    let marks = [":", "=", " ", "\"", "'", "\\", "[", "{", "]", "}", ";", ",", "\n", "<", ">", "/", "#", "?"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let text: String = (0..12)
            .map(|_| {
                if random.u8(..3) == 0 {
                    parts[random.usize(..parts.len())]
                } else {
                    marks[random.usize(..marks.len())]
                }
            })
            .collect();
        assert!(scrubbed(&text).len() < 400, "{text}");
    }
}
