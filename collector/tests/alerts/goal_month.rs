//! A simulated month of three apps' goals through the real judge, with falls planted in it.
//!
//! Every break must be found and 95% of all falls, with no page and at most one false warning a week.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use toolwatch::alerts::incident::Incident;
use toolwatch::alerts::judge::{Facts, Review, judge_traffic};
use toolwatch::config::{AlertSettings, Goal};
use toolwatch::goals::{Attempt, Course};
use toolwatch::model::Outcome;
use toolwatch::rules::{Rule, Scope, Subject};

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const START: i64 = 20_000 * DAY;
const LENGTH: i64 = 30 * DAY;
/// Each app's name and visits a day.
const APPS: [(&str, f64); 3] = [("shop", 15_000.0), ("maps", 3000.0), ("notes", 200.0)];
/// The share of each app's visits that usually complete its goal.
const USUAL: [f64; 3] = [0.3, 0.6, 0.85];
const FALLS_PER_APP: i64 = 9;
/// A fall lasts an hour, and until it has cost this many visits: a break, and one that halves completion.
const LOST_VISITS: [f64; 2] = [25.0, 150.0];

/// When it is, and what share of the completions are left.
type Planted = (Range<i64>, f64);

/// How busy that time of day is, against the day's mean.
fn daylight(at: i64) -> f64 {
    1.0 - 0.95 * (std::f64::consts::TAU * (at - 3 * HOUR) as f64 / DAY as f64).cos()
}

fn plant(rng: &mut Rng, app: usize) -> Vec<Planted> {
    let fall = |index: i64| {
        let start = (2 + 3 * index) * DAY + rng.i64(9 * HOUR..14 * HOUR);
        // The quietest app has too few visits in six hours to show a halving.
        let left = if index % 2 == 0 || app == 2 { 0.0 } else { 0.5 };
        let lost = |end: i64| {
            (start..end).step_by(MINUTE as usize).map(daylight).sum::<f64>() * APPS[app].1 / 1440.0
                * USUAL[app]
                * (1.0 - left)
        };
        let end = (2..)
            .map(|halves| start + halves * 30 * MINUTE)
            .find(|end| lost(*end) >= LOST_VISITS[usize::from(left > 0.0)]);
        (start..end.unwrap(), left)
    };
    (0..FALLS_PER_APP).map(fall).collect()
}

fn attempts(rng: &mut Rng, app: usize, falls: &[Planted]) -> Vec<Attempt> {
    let (mut at, mut attempts) = (0, Vec::new());
    while at < LENGTH {
        at += (-(1.0 - rng.f64()).ln() * DAY as f64 / APPS[app].1 / 2.0) as i64;
        if rng.f64() * 2.0 >= daylight(at) {
            continue;
        }
        // People finish less often at night.
        let failure = if rng.f64() > USUAL[app] * (0.88 + 0.1 * daylight(at)) {
            Some(["search", "cart", "cart"][rng.usize(..3)])
        } else {
            falls.iter().any(|(time, left)| time.contains(&at) && rng.f64() >= *left).then_some("search")
        };
        let release = falls.partition_point(|(time, _)| time.start <= at).to_string();
        let failure = failure.map(|tool| (release, (tool.to_owned(), Outcome::Ok, false)));
        attempts.push(Attempt { time: (START + at) * 1_000_000, failure });
    }
    attempts
}

/// When each incident opened, and what it said.
fn news(course: &Course, app: usize) -> Vec<(i64, String)> {
    let settings = AlertSettings::default();
    let subject = Subject { app: APPS[app].0.into(), environment: "production".into(), tool: String::new() };
    let threshold = settings.threshold(Rule::GoalDropped, &Scope::from(&subject));
    let (mut known, mut news) = (Vec::<Incident>::new(), Vec::new());
    for at in (0..LENGTH).step_by(2 * MINUTE as usize) {
        let now = Timestamp::from_millisecond(START + at).unwrap();
        let goals = BTreeMap::from([(subject.clone(), vec![course.progress(threshold, now)])]);
        let goal_names = vec![(subject.app.clone(), goals[&subject][0].goal.clone())];
        let (recent, review) = (&BTreeMap::new(), &Review { is_read: true, goals, goal_names, ..Review::default() });
        let facts = Facts {
            now,
            recent,
            review,
            ignored: &Default::default(),
            refusals: &[],
            listening: SignedDuration::from_millis(at),
            is_behind: false,
        };
        for incident in judge_traffic(&settings, &facts, known.iter()) {
            assert!(!incident.lead.rule.is_critical());
            if known.extract_if(.., |it| it.id == incident.id).count() == 0 {
                news.push((at, incident.lead.finding.summary.clone()));
            }
            known.push(incident);
        }
    }
    assert!(!known.iter().any(Incident::is_open), "every fall is over by the month's end");
    news
}

#[test]
fn a_month_of_falls_in_goals_is_found() {
    let seed = std::env::var("TOOLWATCH_SEED").map_or(1, |seed| seed.parse().unwrap());
    let rng = &mut Rng::with_seed(seed);
    let goal: Goal = toml::from_str("app = 'any'\nname = 'job'\ndone = ['done']").unwrap();
    let (mut delays, mut missed, mut named, mut false_warnings) = (Vec::new(), Vec::new(), 0, Vec::new());
    for app in 0..APPS.len() {
        let falls = plant(rng, app);
        let mut news = news(&Course::new(&goal, attempts(rng, app, &falls)), app);
        for (index, (time, left)) in falls.into_iter().enumerate() {
            // A try is judged half an hour after it began.
            match news
                .iter()
                .position(|(at, _)| (time.start..time.end + 40 * MINUTE).contains(at))
                .map(|first| news.remove(first))
            {
                Some((at, summary)) => {
                    delays.push((at - time.start) / MINUTE);
                    named += usize::from(summary.contains(&format!("release {} now stop at search", index + 1)));
                }
                None => missed.push((app, time, left)),
            }
        }
        false_warnings.extend(news);
    }
    delays.sort();
    println!(
        "seed {seed}: {} falls found, {named} with their release and stop, median delay {} min",
        delays.len(),
        delays[delays.len() / 2]
    );
    println!("missed: {missed:?}\nfalse or repeated warnings: {false_warnings:?}");

    assert!(missed.iter().all(|(.., left)| *left > 0.0) && missed.len() * 20 <= delays.len() + missed.len());
    assert!(named * 10 >= delays.len() * 8 && false_warnings.len() as i64 <= LENGTH / (7 * DAY));
}
