//! Whether a goal's completion has fallen, and since which visit.
//!
//! Visits are counted, not minutes, so one test serves an app with ten an hour and one with ten a second.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;

use super::examples::commonest;
use super::tries::{Standing, Try, each_try};
use crate::config::Goal;
use crate::model::Outcome;
use crate::releases::{Rate, p_value};
use crate::rules::Threshold;
use crate::store::read::Scope;
use crate::store::read::steps::Visit;
use crate::store::{Error, Store};

/// A fall must have begun within this time before the newest tries that can be judged.
const RECENT: Duration = Duration::from_hours(6);
/// It is held against this much time before it.
const BASELINE: Duration = Duration::from_hours(24);
/// The recent rate covers this much.
const LATELY: Duration = Duration::from_hours(1);
/// A fall is looked for at every reading, so it must be very unlikely by chance.
const FALL_BY_CHANCE: f64 = 1e-5;
/// A sign of a rise keeps a fall from being reported, but only proof ends one. Between the two nothing flaps.
const SIGN_OF_A_RISE: f64 = 1e-2;
const PROOF_OF_A_RISE: f64 = 1e-4;
/// Environments are named by devices.
const MOST_ENVIRONMENTS: usize = 20;

/// A try's last call: its tool, its outcome and whether its result was empty.
pub type LastCall = (String, Outcome, bool);

/// A visit's first try. Its later ones tell little more.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// When it began, in Unix nanoseconds.
    pub time: i64,
    /// If it failed: its release, and where it stopped.
    pub failure: Option<(String, LastCall)>,
}

/// A goal's attempts in one environment.
pub struct Course {
    goal: String,
    within: Duration,
    /// Oldest first.
    attempts: Vec<Attempt>,
    /// How many were completed before each, and in all.
    completed: Vec<u32>,
}

/// How a goal stands in one environment.
#[derive(Clone, Debug)]
pub struct Progress {
    /// The goal's name.
    pub goal: String,
    /// The completed share of the last hour's attempts that are not open.
    pub rate: Option<f64>,
    /// The fall that it is in, if any.
    pub fall: Option<Fall>,
    /// The share to which it has lately risen, if that is beyond chance.
    pub risen_to: Option<f64>,
}

/// A fall in completion that is beyond chance.
#[derive(Clone, Debug)]
pub struct Fall {
    /// When its first attempt began.
    pub since: Timestamp,
    /// The completed share before that.
    pub before: f64,
    /// The share since.
    pub after: f64,
    /// The attempts since.
    pub visits: usize,
    /// The release that has gained most failures; empty if the app names none.
    pub release: String,
    /// The last call that has.
    pub stop: LastCall,
}

impl Course {
    /// The course that these attempts make.
    pub fn new(goal: &Goal, mut attempts: Vec<Attempt>) -> Self {
        attempts.sort_by_key(|attempt| attempt.time);
        let mut completed = vec![0];
        attempts
            .iter()
            .for_each(|attempt| completed.push(completed[completed.len() - 1] + u32::from(attempt.failure.is_none())));
        Self { goal: goal.name.clone(), within: goal.within, attempts, completed }
    }

    /// When the next open attempt can be judged.
    pub fn next_change(&self, now: Timestamp) -> Option<Timestamp> {
        let open = self.attempts.get(self.place(now - self.within))?;
        Some(time(open.time) + self.within + Duration::from_nanos(1))
    }

    /// How the goal stands at `now`. With no threshold, no fall is looked for.
    pub fn progress(&self, threshold: Option<Threshold>, now: Timestamp) -> Progress {
        let settled = now - self.within;
        let [recent, lately, end] = [RECENT, LATELY, Duration::ZERO].map(|ago| self.place(settled - ago));
        let rate = (lately < end).then(|| self.share(&(lately..end)));
        let mut progress = Progress { goal: self.goal.clone(), rate, fall: None, risen_to: None };
        let Some(Threshold { min_count, min_visits, ratio }) = threshold else { return progress };
        let least = min_count.max(min_visits).max(1) as usize;
        let baseline = |split: usize| self.place(time(self.attempts[split].time) - BASELINE);
        let has_fallen = |before: f64, after: f64| after <= before * (1.0 - ratio);
        // Completion swings with the time of day, so chance is measured from half way to the threshold.
        let fall = self.turn(recent..end, least, baseline, has_fallen);
        let rise = if let Some([before, after]) =
            fall.filter(|sides| self.chance(sides, 1.0 - ratio / 2.0) < FALL_BY_CHANCE)
        {
            let usual = self.share(&before);
            let rise =
                self.turn(after.clone(), least, |_| after.start, |low, high| high > low && !has_fallen(usual, high));
            let is_rising = rise.as_ref().is_some_and(|sides| self.chance(sides, 1.0) < SIGN_OF_A_RISE);
            progress.fall = (!is_rising).then(|| self.describe(before, after));
            rise
        } else {
            // Good visits soon hide a short fall. They are then held against as many before them.
            self.turn(recent..end, least, |split| split.saturating_sub(end - split), |low, high| high > low)
        };
        let proven = rise.filter(|sides| self.chance(sides, 1.0) < PROOF_OF_A_RISE);
        progress.risen_to = proven.map(|[_, after]| self.share(&after));
        progress
    }

    /// The attempts before and after the place in `within` where the share changed most clearly.
    fn turn(
        &self,
        within: Range<usize>,
        least: usize,
        first_before: impl Fn(usize) -> usize,
        is_wanted: impl Fn(f64, f64) -> bool,
    ) -> Option<[Range<usize>; 2]> {
        let lengths = std::iter::successors(Some(least), |length| Some(length + 1 + length / 32));
        let splits = lengths.take_while(|length| *length <= within.len()).map(|length| within.end - length);
        let sides = splits.map(|split| [first_before(split)..split, split..within.end]);
        let clarity = |[a, b]: &[Range<usize>; 2]| {
            (self.share(a) - self.share(b)).powi(2) / (1.0 / a.len() as f64 + 1.0 / b.len() as f64)
        };
        let wanted = sides.filter(|[a, b]| a.len() >= least && is_wanted(self.share(a), self.share(b)));
        wanted.max_by(|a, b| clarity(a).total_cmp(&clarity(b)))
    }

    /// How likely the two sides' difference is by chance, with the share before taken `scale` times.
    fn chance(&self, [before, after]: &[Range<usize>; 2], scale: f64) -> f64 {
        let rate =
            |side: &Range<usize>, scale: f64| Rate::evenly_sampled(self.hits(side) * scale, side.len() as f64, 1.0);
        p_value(rate(before, scale), rate(after, 1.0))
    }

    fn describe(&self, before: Range<usize>, after: Range<usize>) -> Fall {
        let (mut releases, mut stops) = (BTreeMap::<&String, f64>::new(), BTreeMap::<&LastCall, f64>::new());
        for (side, sign) in [(&before, -1.0), (&after, 1.0)] {
            for (release, stop) in self.attempts[side.clone()].iter().filter_map(|attempt| attempt.failure.as_ref()) {
                *releases.entry(release).or_default() += sign / side.len() as f64;
                *stops.entry(stop).or_default() += sign / side.len() as f64;
            }
        }
        Fall {
            since: time(self.attempts[after.start].time),
            before: self.share(&before),
            after: self.share(&after),
            visits: after.len(),
            release: greatest(releases).unwrap_or_default(),
            stop: greatest(stops).unwrap_or((String::new(), Outcome::Ok, false)),
        }
    }

    fn place(&self, time: Timestamp) -> usize {
        let time = time.as_nanosecond() as i64;
        self.attempts.partition_point(|attempt| attempt.time < time)
    }

    fn hits(&self, range: &Range<usize>) -> f64 {
        f64::from(self.completed[range.end] - self.completed[range.start])
    }

    fn share(&self, range: &Range<usize>) -> f64 {
        self.hits(range) / range.len() as f64
    }
}

fn time(nanos: i64) -> Timestamp {
    Timestamp::UNIX_EPOCH + jiff::SignedDuration::from_nanos(nanos)
}

fn greatest<T: Clone>(gains: BTreeMap<&T, f64>) -> Option<T> {
    gains.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(key, _)| key.clone())
}

/// The recent course of each of one app's goals, with the name of each of its busiest environments.
pub async fn courses(
    store: &Store,
    app: &str,
    goals: &[&Goal],
    now: Timestamp,
) -> Result<Vec<(String, Course)>, Error> {
    let within = goals.iter().map(|goal| goal.within).max().unwrap_or_default();
    let scope = Scope { app: app.to_owned(), since: now - (within + RECENT + BASELINE), ..Scope::default() };
    let mut found = vec![BTreeMap::<String, Vec<Attempt>>::new(); goals.len()];
    let add = |index: usize, visit: &Visit, tries: &[Try]| {
        if let Some(Try { first, last, standing }) = tries.first() {
            let stop = || (first.release.to_owned(), (last.tool.to_owned(), last.outcome, last.empty));
            let attempt = Attempt { time: first.time, failure: (*standing != Standing::Completed).then(stop) };
            found[index].entry(visit.environment.to_owned()).or_default().push(attempt);
        }
    };
    each_try(store, goals, &scope, now, add).await?;
    let mut courses = Vec::new();
    for (goal, found) in goals.iter().zip(found) {
        let busiest = commonest(found, |attempts| attempts.len() as f64, MOST_ENVIRONMENTS);
        courses.extend(busiest.into_iter().map(|(environment, attempts)| (environment, Course::new(goal, attempts))));
    }
    Ok(courses)
}
