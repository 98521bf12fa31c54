//! Finding a trace, a visit or a user by an id, or by the start of one.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::{Bounded, first_rows};
use super::scope::Scope;
use crate::store::{Error, Store};

const MOST_MATCHES: usize = 20;
/// The start of an id must be this long to be looked for.
const SHORTEST_START: usize = 6;
/// What the tables have indexes for.
const WHOLE_ID: &str = "session IN ({text:String}, {id:String}, lower({id:String})) \
    OR trace_id = toFixedString(unhex({trace:String}), 16)";
const ANY_ID: &str = "user IN ({text:String}, {id:String}) OR ({is_long:Bool} AND (startsWith(lower(session), lower({id:String})) \
    OR startsWith(hex(trace_id), upper({id:String})) OR hex(span_id) = upper({id:String})))";

/// What someone pasted.
#[derive(Debug, PartialEq)]
pub struct Sought<'a> {
    /// As it came, since an id from another SDK can hold anything.
    pub text: &'a str,
    /// The id within it.
    pub id: &'a str,
    /// The span that it names beside a trace, if any.
    pub span: &'a str,
}

/// Something that has the id.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct Match {
    /// `trace`, `session` or `user`.
    kind: String,
    id: String,
    /// The span that was asked for, in a trace; otherwise empty.
    #[serde(alias = "span")]
    span_id: String,
    app: String,
    #[schemars(with = "String")]
    last_seen: Timestamp,
}

impl Store {
    /// What is stored under the id, newest first, whatever the scope's range. A whole id is found without a scan.
    pub async fn find(&self, scope: &Scope, sought: &Sought<'_>) -> Result<Bounded<Match>, Error> {
        let mut trace = [0; 16];
        _ = hex::decode_to_slice(sought.id.replace('-', ""), &mut trace);
        let search = |condition| {
            let query = self
                .scoped(&include_str!("sql/find.sql").replace("$match", condition), scope)
                .param("text", sought.text)
                .param("id", sought.id)
                .param("span", sought.span)
                .param("trace", hex::encode(trace))
                .param("is_long", sought.id.len() >= SHORTEST_START);
            first_rows(query, MOST_MATCHES)
        };
        let whole = search(WHOLE_ID).await?;
        if whole.items.is_empty() { search(ANY_ID).await } else { Ok(whole) }
    }
}
