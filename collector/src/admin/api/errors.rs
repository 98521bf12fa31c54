//! Error groups.

use axum::Json;
use axum::extract::{self, Path};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::context::Context;
use super::error::{Answer, ApiError};
use super::filters::Filtered;
use super::params::{GroupId, Limit, List, OutcomeList};
use super::stack::{Resolved, Resolver};
use crate::admin::state::State;
use crate::goals::{Next, next_after, visits_ended};
use crate::model::{ErrorStatus, Outcome};
use crate::store::read::steps::Coverage;
use crate::store::read::{AffectedUser, Bounded, Call, CallFilter, ErrorFilter, ErrorGroup, Scope, StatusChange};

const RECENT_CALLS: usize = 10;

/// The steps of a `trend`.
#[derive(Serialize, JsonSchema)]
struct Steps {
    /// When the first step begins; null for a range with no steps.
    #[schemars(with = "Option<String>")]
    start: Option<Timestamp>,
    step_seconds: i64,
}

impl Steps {
    fn of(scope: &Scope) -> Self {
        let start = scope.steps().next().and_then(|second| Timestamp::from_second(second).ok());
        Self { start, step_seconds: scope.step_seconds() }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListParams {
    /// One outcome, or several with commas between them. By default all but `cancelled` and `abandoned`.
    #[serde(default)]
    #[schemars(with = "String")]
    outcome: OutcomeList,
    /// `open`, `resolved`, `ignored` or `regressed`, or several with commas between them. By default all.
    #[serde(default)]
    #[schemars(with = "String")]
    status: List<ErrorStatus>,
    #[serde(default)]
    limit: Limit<50, 1000>,
    /// Text in the tool's name or the error's type, message or causes, in any case. It searches the stored calls.
    q: Option<String>,
    /// `visits_ended` puts first the errors that were most often a visit's last call.
    sort: Option<ErrorOrder>,
    /// The `next` of the page before, which was asked for with the same filters.
    #[schemars(with = "Option<String>")]
    cursor: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ErrorOrder {
    Calls,
    VisitsEnded,
}

/// A page of error groups.
#[derive(Serialize, JsonSchema)]
pub(super) struct ErrorList {
    /// Failures first and `handled` last, each commonest first.
    errors: Vec<ErrorGroup>,
    /// Whether more groups match than `limit`. Each app then gets an equal share of the places.
    truncated: bool,
    /// The `cursor` of the page after; null on the last page.
    next: Option<String>,
    #[serde(flatten)]
    steps: Steps,
}

pub(super) async fn list(
    extract::State(state): extract::State<State>,
    Filtered(scope, params): Filtered<ListParams>,
) -> Answer<ErrorList> {
    let mut outcomes = params.outcome.0;
    if outcomes.is_empty() {
        outcomes.extend(Outcome::iter().filter(|outcome| !matches!(outcome, Outcome::Cancelled | Outcome::Abandoned)));
    }
    let (text, skip) = (params.q.unwrap_or_default().trim().to_owned(), params.cursor.unwrap_or_default());
    let ended = match params.sort {
        Some(ErrorOrder::VisitsEnded) => Some(visits_ended(&state.store, &scope).await?),
        Some(ErrorOrder::Calls) | None => None,
    };
    let filter = ErrorFilter { ended, outcomes, statuses: params.status.0, group: 0, text, skip };
    let Bounded { items: errors, truncated } = state.store.error_groups(&scope, &filter, params.limit.0).await?;
    let next = truncated.then(|| (skip as usize + errors.len()).to_string());
    Ok(Json(ErrorList { errors, truncated, next, steps: Steps::of(&scope) }))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct GroupPath {
    /// The error group's 16 hex digits.
    group: String,
}

impl GroupPath {
    pub(super) fn id(self) -> Result<u64, ApiError> {
        GroupId::try_from(self.group).map(|id| id.0).map_err(|why| ApiError::BadRequest(format!("group: {why}")))
    }
}

/// One error group in depth.
#[derive(Serialize, JsonSchema)]
pub(super) struct ErrorDetail {
    pub(super) error: ErrorGroup,
    #[serde(flatten)]
    steps: Steps,
    /// That of the newest among `calls` that has one.
    pub(super) stack: Option<Stack>,
    /// Of the newest among `calls`.
    #[serde(flatten)]
    pub(super) context: Context,
    /// What agents did after it, in visits.
    pub(super) next: Next,
    next_coverage: Coverage,
    /// The ten latest.
    pub(super) calls: Vec<Call>,
    /// The hundred with most of its stored calls in the range.
    affected_users: Vec<AffectedUser>,
    affected_users_truncated: bool,
    /// The fifty latest, newest first.
    status_changes: Vec<StatusChange>,
    status_changes_truncated: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Stack {
    pub(super) release: String,
    /// As the device sent it.
    pub(super) text: String,
    #[serde(flatten)]
    pub(super) resolved: Resolved,
}

pub(super) async fn detail(
    extract::State(state): extract::State<State>,
    Path(path): Path<GroupPath>,
    Filtered(scope, _): Filtered,
) -> Answer<ErrorDetail> {
    let error_group = path.id()?;
    let filter = ErrorFilter { group: error_group, ..ErrorFilter::default() };
    let Some(error) = state.store.error_groups(&scope, &filter, 1).await?.items.pop() else {
        return Err(ApiError::NotFound(format!("error group {error_group:016x} has no calls in this range")));
    };

    let until = error.last_seen.checked_add(SignedDuration::from_nanos(1)).ok();
    let narrowed = Scope { app: error.app.clone(), tool: error.tool.clone(), until, ..scope.clone() };
    let filter = CallFilter { error_group, ..CallFilter::default() };
    let calls = state.store.calls(&narrowed, &filter, None, RECENT_CALLS).await?.items;
    let sample = calls.iter().find_map(|call| Some((call, call.attributes.get("exception.stacktrace")?)));
    let (mut resolver, mut stack) = (Resolver::new(&state.store), None);
    if let Some((call, text)) = sample {
        let resolved = resolver.resolve(&call.app, &call.release, text).await?;
        stack = Some(Stack { release: call.release.clone(), text: text.clone(), resolved });
    }
    let of_tool = Scope { until: scope.until, ..narrowed.clone() };
    let (next, next_coverage) = next_after(&state.store, &of_tool, error_group).await?;
    let mut context = Context::default();
    if let Some(newest) = calls.first()
        && let Some(span) = state.store.span_of(newest).await?
    {
        context = Context::of(&span, &mut resolver).await?;
    }
    let (users, changes) = tokio::try_join!(
        state.store.affected_users(&narrowed, error_group),
        state.store.status_changes(&error.app, error_group),
    )?;
    let detail = ErrorDetail {
        error,
        steps: Steps::of(&scope),
        stack,
        context,
        next,
        next_coverage,
        calls,
        affected_users: users.items,
        affected_users_truncated: users.truncated,
        status_changes: changes.items,
        status_changes_truncated: changes.truncated,
    };
    Ok(Json(detail))
}
