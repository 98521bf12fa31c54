//! The numbers in a message that name its fault, where all others are values.

use std::sync::LazyLock;

use regex::Regex;

use super::words::ascii;

/// The HTTP statuses that are known by the weakest of signs, since few other numbers are among them.
const STATUS: &str = "(30[12478]|40[0-9]|41[0-8]|42[2-9]|431|451|499|50[0-8]|52[0-9])";

/// Each alternative has one group: the code. The first has none, and so hides what it matches.
const PATTERN: &str = r#"(?x)
    # The codes that people type.
    (?i: \b (?: zip|postal|post|area|country|promo|promotion|coupon|discount|voucher|gift|invite|referral
        |verification|confirmation|booking|security|access|pin|product|item|airport|sort|tracking ) [\ _]? code \W{1,4} \w+ )

    # Named as one: "status code 404", "errno: -2", `"errorCode":"E42"`, "HTTP/1.1 503".
  | (?i: \b (?: status|errno|sqlstate|http(?:/[\d.]+)?|(?:status|error|err|exit|response|result|reason)[\ _]?(?:code|nr|number) ) )
        ["'\\\ :=(\#_-]{1,6} ( 0x[[:xdigit:]]{1,8} | [A-Z]{0,8}[-_]?\d{1,6}(?:[A-Z]\d{0,3})? ) \b
  | (?i: \b code ) ["'\\\ :=(\#_-]{1,6} ( 0x[[:xdigit:]]{1,8} | (?:[A-Z]|[A-Z]{2,8}[-_])?\d{1,5}(?:[A-Z]\d{2})? ) \b
  | (?i: \b (?: error|err|fehler|erreur|errore|erro ) ) \ [\#(\[]?-? ( 0x[[:xdigit:]]{1,8} | (?:[A-Z]{1,8}-?)?\d{1,6} ) \b
  | (?i: ステータス|コード|エラー|状态码?|错误码?|狀態碼?|代码|코드|오류|статус|код|ошибка|código|codice|fehlercode|statut|estado )
        [\ :：=(（]{0,3} ( [A-Z]?\d{3,5} ) \b

    # A product's own series, and whatever opens a message as a label.
  | \b ( (?: NG|TS|PGRST|AADSTS|ORA-|ERR[-_]?|E ) \d{3,6} ) \b
  | \#runtime- ( \d+ )
  | (?: ^|[(\[]|:\  ) ( P[1-6]0\d\d ) \b
  | ^ ( [A-Z]{1,8}[-_]?\d{2,6} ) :
  | ^ \[ ( [A-Z]{0,8}[-_]?\d{2,6} ) \]

    # An HTTP status, by its place.
  | \b STATUS \ \(? (?: Bad|Unauthori[sz]ed|Payment|Forbidden|Not\ [AFI]|Method|Request|Conflict|Gone|Precondition
        |Payload|Unsupported|Unprocessable|Too\ Many|Internal|Service|Gateway|(?i:(?:client\ |server\ )?error|response|status) )
  | (?: ^ | [(\[] | [:>-]\  | [：（→]\ ? | /[^\s]*\  | \b(?i: answered|returned|responded|replied|said|gave|with|failed
        |upstream|server|backend|api|response|expected\ 20\d\W+(?:but\ )?(?:got|received) ) (?:\ an?)? \  )
        STATUS (?: $ | \n | [)\];,] | [）。] | [.:](?:\s|$) | \ (?: [-(\[{<A-Z] | (?:for|from|on|at|when|while|after|instead)\b ) )
"#;

static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&ascii(&PATTERN.replace("STATUS", STATUS))).expect("a valid pattern"));

/// Each code once, in order.
pub(super) fn find(text: &str) -> Vec<&str> {
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return Vec::new();
    }
    let codes = CODE.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let mut codes: Vec<&str> = codes.map(|code| code.as_str()).collect();
    codes.sort_unstable();
    codes.dedup();
    codes
}
