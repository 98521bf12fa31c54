//! The cases of Google's `webmcp-evals`.

use std::fmt;
use std::rc::Rc;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::case::{Case, Reply};
use super::plan::{Expected, Plan};
use super::spoken::Spoken;
use crate::eval::conversation::{Answer, Message, ToolCall, ToolResult};
use crate::scenario::{Expectation, Matcher, checked_map, even_null};

pub(super) struct Eval(pub(super) Case);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    name: Option<String>,
    messages: Option<Vec<WrittenMessage>>,
    /// The outer `None` is a missing key, and the inner one `null`.
    #[serde(default, deserialize_with = "even_null")]
    expected_call: Option<Option<Nodes>>,
}

#[derive(Deserialize)]
struct WrittenMessage {
    role: Role,
    #[serde(rename = "type", default)]
    kind: Kind,
    #[serde(default)]
    content: String,
    #[serde(default)]
    name: String,
    arguments: Option<Value>,
    response: Option<Value>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Role {
    User,
    Model,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Message,
    FunctionCall,
    FunctionResponse,
}

impl Written {
    fn into_case(self) -> Result<Eval, String> {
        let messages = self.messages.filter(|messages| !messages.is_empty()).ok_or(
            "a list is read as a suite of webmcp-evals, whose cases need `messages`; put cases with `say` under `cases:`",
        )?;
        let expected =
            self.expected_call.ok_or("the case needs `expectedCall`, which is null where no call is expected")?;
        let incomplete = |message: &WrittenMessage| {
            if message.kind == Kind::Message { &message.content } else { &message.name }.is_empty()
        };
        if let Some(index) = messages.iter().position(incomplete) {
            return Err(format!("message {} needs `content`, or the `name` of a function", index + 1));
        }
        let spoken = messages.iter().rfind(|message| message.role == Role::User && message.kind == Kind::Message);
        let name = self.name.or(spoken.map(|message| message.content.clone())).unwrap_or_else(|| "unnamed".into());
        Ok(Eval(Case {
            name,
            before: Vec::new(),
            history: history(messages),
            say: Spoken::default(),
            calls: Some(Plan::Ordered(plans(expected.map(|nodes| nodes.0).unwrap_or_default()))),
            after: Vec::new(),
            reply: Reply::default(),
        }))
    }
}

/// Providers refuse a call with no response and a response with no call, so each gets the half that it lacks.
fn history(messages: Vec<WrittenMessage>) -> Vec<Message> {
    let mut history = Vec::new();
    // Where in `history` the results stand that no response has filled in yet.
    let mut unanswered: Vec<(String, usize)> = Vec::new();
    for (index, WrittenMessage { role, kind, content, name, arguments, response }) in messages.into_iter().enumerate() {
        if kind == Kind::Message {
            history.push(match role {
                Role::User => Message::User { text: content },
                Role::Model => Message::Model(Answer { text: content, ..Answer::default() }),
            });
            continue;
        }
        if kind == Kind::FunctionCall || unanswered.iter().all(|(tool, _)| *tool != name) {
            let id = format!("given_{index}");
            let call = ToolCall { id: id.clone(), tool: name.clone(), input: arguments.unwrap_or(json!({})) };
            history.push(Message::Model(Answer { calls: vec![call], ..Answer::default() }));
            unanswered.push((name.clone(), history.len()));
            history.push(Message::Tool(ToolResult { id, tool: name.clone(), text: "{}".into(), failed: false }));
        }
        if kind == Kind::FunctionResponse
            && let Some(found) = unanswered.iter().position(|(tool, _)| *tool == name)
            && let Message::Tool(result) = &mut history[unanswered.remove(found).1]
            && let Some(response) = response
        {
            result.text = response.to_string();
        }
    }
    history
}

impl<'de> Deserialize<'de> for Eval {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked_map(deserializer, "a case, with `messages` and `expectedCall`", Written::into_case)
    }
}

/// An entry of `expectedCall`.
struct Node(Plan);

/// The value of `expectedCall`. Older suites have one entry there, with no list around it.
struct Nodes(Vec<Node>);

impl<'de> Deserialize<'de> for Nodes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;
        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Vec<Node>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of expected calls, or null")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<Node>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list))
            }

            fn visit_map<A: MapAccess<'de>>(self, one: A) -> Result<Vec<Node>, A::Error> {
                Ok(vec![Node::deserialize(MapAccessDeserializer::new(one))?])
            }
        }
        deserializer.deserialize_any(OneOrMany).map(Self)
    }
}

fn plans(nodes: Vec<Node>) -> Vec<Plan> {
    nodes.into_iter().map(|node| node.0).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct WrittenNode {
    function_name: Option<String>,
    arguments: Option<Matcher>,
    #[serde(default, deserialize_with = "even_null")]
    result: Option<Matcher>,
    #[serde(default, deserialize_with = "even_null")]
    mock_output: Option<Value>,
    #[serde(default)]
    optional: bool,
    ordered: Option<Vec<Node>>,
    unordered: Option<Vec<Node>>,
}

impl WrittenNode {
    fn into_node(self) -> Result<Node, String> {
        Ok(Node(match (self.function_name, self.ordered, self.unordered) {
            (Some(tool), None, None) => Plan::Call(Rc::new(Expected {
                tool,
                input: self.arguments,
                expect: self.result.map(Expectation::of_result).unwrap_or_default(),
                mock: self.mock_output,
                never_runs: false,
                optional: self.optional,
            })),
            (None, Some(nodes), None) => Plan::Ordered(plans(nodes)),
            (None, None, Some(nodes)) => Plan::Unordered(plans(nodes)),
            _ => return Err("an expected call needs exactly one of `functionName`, `ordered` and `unordered`".into()),
        }))
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked_map(deserializer, "an expected call, with `functionName`", WrittenNode::into_node)
    }
}
