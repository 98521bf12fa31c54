//! What narrows a list of calls beyond its scope. Every count that the API gives can be written as one of these.

use clickhouse::query::Query;
use strum::{EnumIter, EnumString, IntoStaticStr};

use super::scope::Scope;
use crate::model::{Outcome, Validation};
use crate::store::Store;

/// A kind of call that some figure counts.
#[derive(Clone, Copy, Debug, PartialEq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Only {
    /// It spent the error budget.
    Failed,
    /// It did not.
    NotFailed,
    /// It failed, was stale, or had bad input and ended `ok` or `invalid_input`.
    Harmful,
    /// Its input broke the schema, or the app called it invalid.
    BadInput,
    /// The tool crashed on bad input.
    Crashed,
    /// The tool turned bad input down on purpose.
    Refused,
    /// Validation names no keyword that it broke.
    NoKeyword,
    /// It changed state after its deadline.
    LateSuccess,
    /// It took over 80% of its deadline.
    NearDeadline,
    /// Its result had `isError`.
    IsError,
    /// Its result held more than text.
    NonText,
    /// It ended `ok`, and its result held nothing.
    Empty,
    /// It names no environment.
    NoEnvironment,
    /// It names no release.
    NoRelease,
    /// It names no language.
    NoLanguage,
    /// It names no client.
    NoClient,
}

impl Only {
    fn condition(self) -> &'static str {
        match self {
            Self::Failed => "spends_budget",
            Self::NotFailed => "NOT spends_budget",
            Self::Harmful => "$harmful",
            Self::BadInput => "$bad_input",
            Self::Crashed => "$crashed",
            Self::Refused => "outcome = 'invalid_input' AND NOT $crashed",
            Self::NoKeyword => "validation_keyword = ''",
            Self::LateSuccess => include_str!("sql/succeeded_late.sql"),
            Self::NearDeadline => "NOT frozen AND deadline_ms > 0 AND duration_ns / 1e6 > 0.8 * deadline_ms",
            Self::IsError => "result_is_error",
            Self::NonText => "result_non_text",
            Self::Empty => "outcome = 'ok' AND result_empty",
            Self::NoEnvironment => "environment = ''",
            Self::NoRelease => "release = ''",
            Self::NoLanguage => "language = ''",
            Self::NoClient => "client = ''",
        }
    }
}

/// A call must meet all that is set.
#[derive(Clone, Debug, Default)]
pub struct CallFilter {
    /// Any of these; all when empty.
    pub outcomes: Vec<Outcome>,
    /// Only this verdict.
    pub validation: Option<Validation>,
    /// Only this session, unless empty.
    pub session: String,
    /// Only this error group, unless 0.
    pub error_group: u64,
    /// All of these.
    pub only: Vec<Only>,
    /// The JSON pointer at which the input broke the schema, with `*` for each array index.
    pub field: Option<String>,
    /// The keyword that it broke, unless empty.
    pub keyword: String,
    /// Text in the tool's name or in the error, in any case.
    pub text: String,
    /// The shortest duration. With this or the next, calls that spanned a page freeze are left out.
    pub min_ms: Option<f64>,
    /// The longest duration, excluded.
    pub max_ms: Option<f64>,
}

pub(super) fn names(outcomes: &[Outcome]) -> Vec<&'static str> {
    outcomes.iter().map(|outcome| outcome.as_str()).collect()
}

impl Store {
    /// For SQL on `calls` that has the condition `$selected`, which leaves the range to that SQL.
    pub(super) fn selecting(&self, sql: &str, scope: &Scope, filter: &CallFilter) -> Query {
        let conditions = [
            (true, "$filters AND $tool AND $user"),
            (!filter.outcomes.is_empty(), "outcome IN {outcomes:Array(String)}"),
            (filter.validation.is_some(), "validation = {verdict:String}"),
            (!filter.session.is_empty(), "session = {session:String}"),
            (filter.error_group != 0, "error_group = {error_group:UInt64} OR error_group_v1 = {error_group:UInt64}"),
            (filter.field.is_some(), "$field = {field:String}"),
            (!filter.keyword.is_empty(), "validation_keyword = {keyword:String}"),
            (!filter.text.is_empty(), "$has_text"),
            (filter.min_ms.is_some(), "NOT frozen AND duration_ns / 1e6 >= {min_ms:Float64}"),
            (filter.max_ms.is_some(), "NOT frozen AND duration_ns / 1e6 < {max_ms:Float64}"),
        ];
        let set = conditions.into_iter().filter_map(|(is_set, condition)| is_set.then_some(condition));
        let all = Vec::from_iter(set.chain(filter.only.iter().map(|only| only.condition())));
        self.scoped(&sql.replace("$selected", &format!("({})", all.join(") AND ("))), scope)
            .param("outcomes", names(&filter.outcomes))
            .param("verdict", filter.validation.map_or("", Validation::as_str))
            .param("session", &filter.session)
            .param("error_group", filter.error_group)
            .param("field", filter.field.as_deref().unwrap_or_default())
            .param("keyword", &filter.keyword)
            .param("text", &filter.text)
            .param("min_ms", filter.min_ms.unwrap_or_default())
            .param("max_ms", filter.max_ms.unwrap_or_default())
    }
}
