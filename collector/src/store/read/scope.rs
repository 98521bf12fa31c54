//! Which traffic a query is about, and how its range divides between rollups and raw rows.

use clickhouse::query::Query;
use jiff::Timestamp;

const NANOS: i64 = 1_000_000_000;
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// The year 2100, in seconds: later than any call, and within ClickHouse's `DateTime`.
const END_OF_TIME: i64 = 4_102_444_800;
const STEPS: [i64; 7] = [10, 60, 300, 900, HOUR, 3 * HOUR, DAY];
const MOST_POINTS: i64 = 96;

/// A time range and filters. An empty string matches everything.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The resource's `service.name`.
    pub app: String,
    /// The deployment environment.
    pub environment: String,
    /// The tool's name.
    pub tool: String,
    /// Only the tools of a shortlist.
    pub tool_ids: Option<Vec<u64>>,
    /// The resource's `service.version`.
    pub release: String,
    /// The device class.
    pub device: String,
    /// The browser's language tag.
    pub language: String,
    /// The browser or agent app.
    pub client: String,
    /// The user's id. Only raw rows have one, so no rollup is counted.
    pub user: String,
    /// The start of the range, included.
    pub since: Timestamp,
    /// The end of the range, excluded. Without one, calls dated a little ahead are included.
    pub until: Option<Timestamp>,
    /// Raw rows older than this may have expired.
    pub raw_since: Timestamp,
}

/// A range as raw rows in `from..head_to` and `tail_from..to`, and rollups between them.
#[derive(Debug, PartialEq)]
struct Split {
    from: i64,
    head_to: i64,
    tail_from: i64,
    to: i64,
}

/// Nanoseconds since the epoch, held to the range that can be stored.
pub(super) fn nanos(time: Timestamp) -> i64 {
    time.as_nanosecond().clamp(0, i128::from(END_OF_TIME * NANOS)) as i64
}

impl Scope {
    /// The width in seconds of a point on a chart of this range.
    pub fn step_seconds(&self) -> i64 {
        let (from, to) = self.seconds();
        let finest = if self.since < self.raw_since { HOUR } else { 1 };
        // A day in quarter hours would read all of that day's raw rows.
        let finest = if to - from > 12 * HOUR { HOUR } else { finest };
        let needed = ((to - from) / MOST_POINTS).max(finest);
        let days = needed / DAY + 1;
        STEPS.into_iter().find(|step| *step >= needed).unwrap_or(days * DAY)
    }

    /// The second at which each point of a chart starts.
    pub fn steps(&self) -> impl Iterator<Item = i64> + use<> {
        let (from, to) = self.seconds();
        let step = self.step_seconds();
        (from / step..=to / step).map(move |index| index * step)
    }

    /// The first and the last second that a chart shows.
    fn seconds(&self) -> (i64, i64) {
        let to = self.until.unwrap_or_else(Timestamp::now);
        (nanos(self.since) / NANOS, (nanos(to) - 1) / NANOS)
    }

    pub(super) fn end_nanos(&self) -> i64 {
        nanos(self.until.unwrap_or(Timestamp::MAX))
    }

    fn split(&self, use_rollups: bool) -> Split {
        let hour = HOUR * NANOS;
        let floor = |time: i64| time / hour * hour;
        let ceil = |time: i64| floor(time + hour - 1);
        let raw_since = nanos(self.raw_since);
        let (from, to) = (nanos(self.since), self.end_nanos());
        let from = if from < raw_since { floor(from) } else { from };
        let to = if to < raw_since { ceil(to) } else { to };
        let (head_to, tail_from) =
            if use_rollups && ceil(from) < floor(to) { (ceil(from), floor(to)) } else { (to, to) };
        Split { from, head_to, tail_from, to }
    }

    pub(super) fn bind(&self, query: Query) -> Query {
        let query = query
            .param("app", &self.app)
            .param("environment", &self.environment)
            .param("tool", &self.tool)
            .param("tool_ids", self.tool_ids.as_deref().unwrap_or_default())
            .param("release", &self.release)
            .param("device", &self.device)
            .param("language", &self.language)
            .param("client", &self.client)
            .param("user", &self.user);
        self.bind_range(query, DAY)
    }

    /// For a query that groups by `{step}`. No rollup coarser than a step is read.
    pub(super) fn bind_steps(&self, query: Query) -> Query {
        let step = self.step_seconds();
        self.bind_range(query, step).param("step", step)
    }

    fn bind_range(&self, query: Query, coarsest: i64) -> Query {
        let split = self.split(coarsest >= HOUR && self.user.is_empty());
        let (hours_from, hours_to) = (split.head_to / NANOS, split.tail_from / NANOS);
        let days_from = (hours_from + DAY - 1) / DAY * DAY;
        let days_to = if coarsest >= DAY { hours_to / DAY * DAY } else { 0 };
        query
            .param("grain", coarsest.min(HOUR))
            .param("days_from", days_from)
            .param("days_to", days_to)
            .param("from", split.from)
            .param("head_to", split.head_to)
            .param("hours_from", hours_from)
            .param("hours_to", hours_to)
            .param("tail_from", split.tail_from)
            .param("to", split.to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_minutes(since: i64, until: i64, raw_since: i64) -> [i64; 4] {
        let at = |minute: i64| Timestamp::from_second(minute * 60).unwrap();
        let scope = Scope { since: at(since), until: Some(at(until)), raw_since: at(raw_since), ..Scope::default() };
        let split = scope.split(true);
        [split.from, split.head_to, split.tail_from, split.to].map(|time| time / NANOS / 60)
    }

    #[test]
    fn whole_hours_come_from_rollups_and_the_rest_from_raw_rows() {
        assert_eq!(split_minutes(70, 250, 0), [70, 120, 240, 250]);
        assert_eq!(split_minutes(60, 120, 0), [60, 60, 120, 120]);
        assert_eq!(split_minutes(70, 130, 0), [70, 130, 130, 130]);
    }

    #[test]
    fn an_edge_whose_raw_rows_have_expired_widens_to_its_hour() {
        assert_eq!(split_minutes(70, 250, 100), [60, 60, 240, 250]);
        assert_eq!(split_minutes(70, 80, 500), [60, 60, 120, 120]);
    }

    #[test]
    fn no_range_has_more_than_a_hundred_points() {
        for minutes in [1, 15, 60, 360, 720, 1440, 10_080, 43_200, 600_000, 29_000_000] {
            let since = Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
            let points = Scope { since, ..Scope::default() }.steps().count();
            assert!((6..=100).contains(&points), "{minutes} minutes: {points}");
        }
    }
}
