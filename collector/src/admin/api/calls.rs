//! Pages of calls. A long page is read and sent in pieces, so its size does not decide the memory that it takes.

use aide::OperationOutput;
use aide::generate::GenContext;
use aide::openapi::{self, Operation};
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::{Json, extract};
use futures_util::stream;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{Answer, ApiError};
use super::filters::{Filtered, FilteredTwice};
use super::params::{GroupId, Limit, List, OutcomeList};
use crate::admin::state::State;
use crate::model::Validation;
use crate::store::read::{Call, CallCount, CallFilter, Cursor, Only, Scope};
use crate::store::{self, Store};

const CALLS_IN_A_PIECE: usize = 250;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Selection {
    /// One outcome, or several with commas between them.
    #[serde(default)]
    #[schemars(with = "String")]
    outcome: OutcomeList,
    validation: Option<Validation>,
    session: Option<String>,
    #[schemars(with = "Option<String>")]
    error_group: Option<GroupId>,
    /// Kinds of call, such as `failed` or `bad_input`, with commas between them. A call must be of all of them.
    #[serde(default)]
    #[schemars(with = "String")]
    only: List<Only>,
    /// Where the input broke the schema: a JSON pointer with `*` for each array index, or `#` for the whole input.
    field: Option<String>,
    /// The schema keyword that it broke.
    keyword: Option<String>,
    /// Text in the tool's name or the error's type, message or causes, in any case.
    q: Option<String>,
    /// The shortest duration. With this or `max_ms`, calls that spanned a page freeze are left out.
    min_ms: Option<f64>,
    /// The longest duration, excluded.
    max_ms: Option<f64>,
}

impl From<Selection> for CallFilter {
    fn from(given: Selection) -> Self {
        Self {
            outcomes: given.outcome.0,
            validation: given.validation,
            session: given.session.unwrap_or_default(),
            error_group: given.error_group.map_or(0, |group| group.0),
            only: given.only.0,
            field: given.field.map(|field| field.strip_prefix('#').unwrap_or(&field).to_owned()),
            keyword: given.keyword.unwrap_or_default(),
            text: given.q.unwrap_or_default().trim().to_owned(),
            min_ms: given.min_ms,
            max_ms: given.max_ms,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Counted {
    #[serde(flatten)]
    count: CallCount,
    /// Calls from before this time count in other totals, but may no longer be stored.
    #[schemars(with = "String")]
    kept_since: Timestamp,
}

pub(super) async fn count(
    extract::State(state): extract::State<State>,
    Filtered(scope, selection): Filtered<Selection>,
) -> Answer<Counted> {
    let count = state.store.count_calls(&scope, &selection.into()).await?;
    Ok(Json(Counted { count, kept_since: scope.raw_since }))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Paging {
    #[serde(default)]
    limit: Limit<100, 10_000>,
    /// The `next` of the page before, which was asked for with the same filters.
    #[schemars(with = "Option<String>")]
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
struct CallPage {
    calls: Vec<Call>,
    /// The `cursor` of the page after; null on the last page. A page may end before `limit`.
    next: Option<String>,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    FilteredTwice(scope, selection, Paging { limit: Limit(left), cursor: after }): FilteredTwice<Selection, Paging>,
) -> Result<Page, ApiError> {
    let mut pieces = Pieces { store: state.store, scope, filter: selection.into(), after, left, more: true };
    let calls = pieces.read().await?;
    Ok(Page { first: calls, pieces })
}

/// The part of a page that is still to be read.
struct Pieces {
    store: Store,
    scope: Scope,
    filter: CallFilter,
    after: Option<Cursor>,
    left: usize,
    /// Whether any call matches beyond `after`.
    more: bool,
}

impl Pieces {
    async fn read(&mut self) -> Result<Vec<Call>, store::Error> {
        let reading = self.store.calls(&self.scope, &self.filter, self.after.as_ref(), self.left.min(CALLS_IN_A_PIECE));
        let piece = self.store.unless_hung(reading).await??;
        self.left -= piece.items.len();
        self.more = piece.truncated;
        self.after = piece.items.last().map(Cursor::after);
        Ok(piece.items)
    }

    fn is_done(&self) -> bool {
        self.left == 0 || !self.more
    }

    fn next(&self) -> Option<String> {
        self.after.as_ref().filter(|_| self.more).map(Cursor::to_string)
    }

    /// The text that follows the calls sent so far, and what is then left.
    async fn write(mut self) -> serde_json::Result<(Vec<u8>, Option<Self>)> {
        let mut text = Vec::new();
        if !self.is_done() {
            match self.read().await {
                Ok(calls) => {
                    for call in calls {
                        text.push(b',');
                        serde_json::to_writer(&mut text, &call)?;
                    }
                    return Ok((text, Some(self)));
                }
                // The status has been sent. The page ends here, and `next` says where to go on.
                Err(error) => tracing::warn!(%error, "a page of calls ends early"),
            }
        }
        Ok((format!(r#"],"next":{}}}"#, serde_json::to_string(&self.next())?).into(), None))
    }
}

/// Answers as a [`CallPage`].
pub(super) struct Page {
    first: Vec<Call>,
    pieces: Pieces,
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let Self { first, pieces } = self;
        if pieces.is_done() {
            return Json(CallPage { calls: first, next: pieces.next() }).into_response();
        }
        let start =
            serde_json::to_string(&first).map(|list| format!(r#"{{"calls":{}"#, &list[..list.len() - 1]).into());
        let rest = stream::try_unfold(Some(pieces), |pieces| async {
            let Some(pieces) = pieces else { return Ok(None) };
            pieces.write().await.map(Some)
        });
        let body = Body::from_stream(stream::StreamExt::chain(stream::iter([start]), rest));
        ([(CONTENT_TYPE, "application/json")], body).into_response()
    }
}

impl OperationOutput for Page {
    type Inner = ();

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut Operation,
    ) -> Vec<(Option<u16>, openapi::Response)> {
        Json::<CallPage>::inferred_responses(context, operation)
    }
}
