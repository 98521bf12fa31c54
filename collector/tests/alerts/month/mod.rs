//! A simulated month through the real judge, with default settings and on a simulated clock.
//!
//! Passes come every five seconds, as they do in a collector. To keep this quick, a pass judges only the tools that
//! have just had a bad call, and once a minute those with an open incident. Set `TOOLWATCH_SEED` for another month.

mod rollup;
mod world;

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use serde_json::json;
use toolwatch::alerts::incident::Incident;
use toolwatch::alerts::judge::{Facts, Review, judge_traffic, regressions};
use toolwatch::config::AlertSettings;
use toolwatch::rules::{Rule, Signal, Subject, Window};
use toolwatch::store::Store;
use toolwatch::store::alerting::Tallies;
use toolwatch::store::read::ReleaseFigures;

use self::rollup::{Rollup, is_bad, time};
use self::world::{APPS, Class, DAY, Ending, Fault, HOUR, MINUTE, World};
use crate::support::{Collector, Engine};

const START: i64 = 20_000 * DAY;
const LENGTH: i64 = 30 * DAY;
const PASS: i64 = 5000;

/// An incident that opened or became worse.
#[derive(Debug)]
struct News {
    at: i64,
    subject: Subject,
    rule: Rule,
}

struct Run<'a> {
    world: &'a World,
    rollups: Vec<Rollup>,
    /// Each tool's last review, and when it was made.
    reviews: Vec<(i64, Review)>,
    incidents: BTreeMap<Subject, Vec<Incident>>,
    news: Vec<News>,
}

impl Run<'_> {
    fn judge(&mut self, subject: &Subject, recent: &Tallies, review: &Review, now: i64) {
        let listening = SignedDuration::from_millis(now - START);
        let facts = Facts {
            now: time(now),
            recent,
            review,
            ignored: &BTreeMap::new(),
            refusals: &[],
            listening,
            is_behind: false,
        };
        let known = self.incidents.entry(subject.clone()).or_default();
        known.retain(|incident| incident.ended.is_none_or(|end| end.at > time(now - 2 * DAY)));
        let judged = judge_traffic(&AlertSettings::default(), &facts, known.iter());
        for incident in judged.into_iter().filter(|incident| incident.subject == *subject) {
            let before = known.extract_if(.., |it| it.id == incident.id).next();
            if before.is_none_or(|before| before.escalations < incident.escalations) {
                self.news.push(News { at: now - START, subject: subject.clone(), rule: incident.lead.rule });
            }
            known.push(incident);
        }
    }

    fn is_open(&self, subject: &Subject) -> bool {
        self.incidents.get(subject).is_some_and(|all| all.iter().any(Incident::is_open))
    }

    fn judge_tool(&mut self, index: usize, now: i64) {
        let (mut reviewed, mut review) = std::mem::take(&mut self.reviews[index]);
        if now - reviewed >= MINUTE {
            (reviewed, review) = (now, self.review(index, now));
        }
        let subject = self.rollups[index].subject.clone();
        self.judge(&subject, &[(subject.clone(), self.rollups[index].tallies(true, now))].into(), &review, now);
        self.reviews[index] = (reviewed, review);
    }

    fn review(&self, index: usize, now: i64) -> Review {
        let (rollup, app) = (&self.rollups[index], self.world.tools[index].app);
        let subject = || rollup.subject.clone();
        let mut review = Review { is_read: true, ..Review::default() };
        review.tallies.insert(subject(), rollup.tallies(false, now));
        review.streaks.extend(rollup.streak(now).map(|streak| (subject(), streak)));
        review.new_errors.insert(subject(), rollup.new_errors(now));
        let deploys = self.world.deploys[app].iter().map(|at| START + at).enumerate().skip(1);
        for (release, since) in deploys.filter(|(_, since)| (0..2 * DAY).contains(&(now - since))) {
            let compare = |tools: &[&Rollup]| {
                let figures = |release, from| -> ReleaseFigures {
                    tools
                        .iter()
                        .filter_map(|it| Some((it.subject.tool.clone(), it.figures(release, from..now)?)))
                        .collect()
                };
                let lately = figures(release, (now - 30 * MINUTE) / HOUR * HOUR);
                let all = [&figures(release - 1, 0), &figures(release, 0), &lately];
                regressions(&release.to_string(), time(since), &(release - 1).to_string(), all)
            };
            // Among all the app's tools a mark takes more evidence, so they are asked only if this one alone has one.
            if !compare(&[rollup]).is_empty() {
                let found =
                    compare(&Vec::from_iter(self.rollups.iter().filter(|it| it.subject.app == rollup.subject.app)));
                let own = found.into_iter().filter(|(tool, _)| *tool == rollup.subject.tool).map(|(_, found)| found);
                review.regressions.entry(subject()).or_default().extend(own);
            }
        }
        review
    }

    /// An app is judged while it is quiet, or its incident is open.
    fn judge_app(&mut self, app: &str, now: i64) {
        let tools = Vec::from_iter(self.rollups.iter().filter(|it| it.subject.app == app));
        let subject = tools[0].subject.without_tool();
        if !self.is_open(&subject) && tools.iter().any(|it| it.last(Signal::Calls, now) > Some(now - 30 * MINUTE)) {
            return;
        }
        let tallies = |short| Tallies::from_iter(tools.iter().map(|it| (it.subject.clone(), it.tallies(short, now))));
        let (recent, mut review) =
            (tallies(true), Review { is_read: true, tallies: tallies(false), ..Review::default() });
        if let Some(ago) = [7 * DAY, DAY].into_iter().find(|ago| now - START > ago + 30 * MINUTE) {
            let in_hour =
                |at: i64| tools.iter().map(|it| it.calls(at / HOUR * HOUR..(at / HOUR + 1) * HOUR)).sum::<f64>();
            review
                .usual_calls
                .insert(subject.clone(), in_hour(now - ago - 30 * MINUTE).min(in_hour(now - ago + 30 * MINUTE)));
        }
        self.judge(&subject, &recent, &review, now);
    }
}

fn run(world: &World) -> Vec<News> {
    let rollups = Vec::from_iter(world.tools.iter().map(|tool| Rollup::of(tool, START)));
    let reviews = rollups.iter().map(|_| Default::default()).collect();
    let mut run = Run { world, rollups, reviews, incidents: BTreeMap::new(), news: Vec::new() };
    let mut due = BTreeMap::<i64, BTreeSet<usize>>::new();
    for (index, tool) in world.tools.iter().enumerate() {
        let is_planted = |at| world.faults.iter().any(|fault| fault.tool == Some(index) && fault.time.contains(&at));
        // Some tools have handled calls all day. One visit in ten is enough to keep those under watch.
        let bad = tool.events.iter().filter(|event| match event.ending {
            Ending::Ok | Ending::Registered => false,
            Ending::Handled => is_planted(event.at) || event.visit % 10 == 0,
            _ => true,
        });
        bad.for_each(|event| _ = due.entry((event.at / PASS + 1) * PASS).or_default().insert(index));
    }
    (1..LENGTH / MINUTE).for_each(|minute| _ = due.entry(minute * MINUTE).or_default());
    let mut watched = BTreeMap::<usize, i64>::new();
    for (at, mut tools) in due {
        // A rule may also trip a little later: when a review comes, or as successes leave its window.
        watched.extend(
            tools.iter().filter(|index| run.rollups[**index].is_troubled(START + at)).map(|index| (*index, at)),
        );
        if at % MINUTE == 0 {
            watched.retain(|index, since| at - *since <= 2 * MINUTE || run.is_open(&run.rollups[*index].subject));
            tools.extend(watched.keys());
        }
        for index in tools {
            run.judge_tool(index, START + at);
            if run.is_open(&run.rollups[index].subject) {
                watched.entry(index).or_insert(at);
            }
        }
        if at % (5 * MINUTE) == 0 {
            APPS.iter().for_each(|(app, ..)| run.judge_app(app, START + at));
        }
    }
    run.news
}

fn is_about(news: &News, fault: &Fault, world: &World) -> bool {
    let tool = fault.tool.map_or("", |index| &world.tools[index].name);
    let is_failure = matches!(fault.ending, Ending::Thrown(_) | Ending::Missed);
    (news.subject.app == APPS[fault.app].0 && news.subject.tool == tool)
        && (fault.time.start..fault.time.end + 10 * MINUTE).contains(&news.at)
        && (is_failure || !news.rule.is_critical())
}

#[test]
fn a_month_of_faults_is_found_with_no_false_page() {
    let seed = std::env::var("TOOLWATCH_SEED").map_or(1, |seed| seed.parse().unwrap());
    let world = World::new(seed, LENGTH);
    let news = run(&world);

    let calls = world.tools.iter().flat_map(|tool| &tool.events).filter(|it| it.ending != Ending::Registered).count();
    let deploys = world.deploys.iter().map(|all| all.len() - 1).sum::<usize>();
    println!(
        "seed {seed}: {calls} calls sent, {} retry loops, {deploys} deploys, {} messages",
        world.loops,
        news.len()
    );
    let mut delays = BTreeMap::<Class, Vec<Option<(i64, usize)>>>::new();
    for fault in &world.faults {
        let told = Vec::from_iter(news.iter().filter(|news| is_about(news, fault, &world)));
        let events = fault.tool.map_or(&[][..], |tool| &world.tools[tool].events);
        let bad_calls = |end| {
            events.iter().filter(|it| it.ending == fault.ending && (fault.time.start..end).contains(&it.at)).count()
        };
        let delay = told.first().map(|first| ((first.at - fault.time.start) / 1000, bad_calls(first.at)));
        delays.entry(fault.class).or_default().push(delay);
        if told.len() > 2 || (told.is_empty() && fault.class != Class::Faint) {
            println!("{}, told as {:?}: {fault:?}", fault.kind, Vec::from_iter(told.iter().map(|news| news.rule)));
        }
    }
    let mut found = BTreeMap::new();
    for (class, all) in delays {
        let (mut delays, mut calls): (Vec<_>, Vec<_>) = all.iter().flatten().copied().unzip();
        delays.sort();
        calls.sort();
        let (delay, calls) = (delays.get(delays.len() / 2), calls.get(calls.len() / 2));
        println!(
            "{class:?}: {} of {} found, at the median after {delay:?} s and {calls:?} bad calls",
            delays.len(),
            all.len()
        );
        found.insert(class, delays.len() as f64 / all.len() as f64);
    }
    let is_false = |news: &&News| !world.faults.iter().any(|fault| is_about(news, fault, &world));
    let (pages, warnings): (Vec<_>, Vec<_>) = news.iter().filter(is_false).partition(|news| news.rule.is_critical());
    println!("false pages: {pages:?}\nfalse warnings: {warnings:?}");

    assert_eq!(found[&Class::Outage], 1.0);
    assert!(found[&Class::Other] >= 0.95);
    assert!(pages.is_empty() && warnings.len() as i64 <= LENGTH / (7 * DAY));
}

#[test]
fn the_months_tallies_and_streaks_are_those_that_clickhouse_gives() {
    let engine = Engine::start();
    Collector::start_with("", &["--clickhouse-url", &engine.url]).stop();
    let now = jiff::Timestamp::now().as_millisecond();
    let (world, start) = (World::new(1, 14 * HOUR), now - 13 * HOUR);
    let (mut calls, mut registrations) = (String::new(), String::new());
    for tool in &world.tools {
        for event in tool.events.iter().filter(|event| start + event.at < now) {
            let (outcome, millis) = match event.ending {
                Ending::Slow => ("ok", 9000),
                Ending::Thrown(_) => ("thrown", 0),
                Ending::Missed => ("deadline_missed", 10_000),
                Ending::Invalid => ("invalid_input", 0),
                Ending::Stale => ("stale", 0),
                Ending::Handled => ("handled", 0),
                _ => ("ok", 0),
            };
            let row = json!({
                "time": time(start + event.at - millis).strftime("%F %T%.f").to_string(), "duration_ns": millis * 1_000_000,
                "app": APPS[tool.app].0, "environment": "production", "tool": tool.name, "session": event.visit.to_string(),
                "outcome": outcome, "weight": event.weight, "deadline_ms": 10_000, "record": "register",
                "validation": if event.ending == Ending::Sloppy { "failed" } else { "passed" },
                "spends_budget": matches!(event.ending, Ending::Thrown(_) | Ending::Missed),
                "other_attributes": { "toolwatch.sample_rate": tool.sample_rate.to_string() },
            });
            *if event.ending == Ending::Registered { &mut registrations } else { &mut calls } += &format!("{row}\n");
        }
    }
    for (table, rows) in [("calls", calls), ("spans", registrations)] {
        engine.sql(&format!("INSERT INTO toolwatch.{table} SETTINGS async_insert = 0 FORMAT JSONEachRow\n{rows}"));
    }

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let store = Store::new(&engine.url.parse().unwrap(), None).unwrap();
    let (streaks, mut compared) = (runtime.block_on(store.streaks(time(now))).unwrap(), 0);
    for short in [true, false] {
        let mut stored = runtime.block_on(store.tallies(short, time(now))).unwrap();
        for rollup in world.tools.iter().map(|tool| Rollup::of(tool, start)) {
            let (ours, theirs) = (rollup.tallies(short, now), stored.remove(&rollup.subject).unwrap_or_default());
            assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()), "{:?}", rollup.subject);
            for (((signal, window), ours), theirs) in ours.iter().zip(theirs.values()) {
                let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-6 * a;
                let has_visits = is_bad(*signal) && (short || (*signal, *window) == (Signal::Failures, Window::Hour));
                assert!(
                    (ours.sent, ours.first, ours.last) == (theirs.sent, theirs.first, theirs.last)
                        && (is_near(ours.amount, theirs.amount) && is_near(ours.sample_rates, theirs.sample_rates))
                        && (!has_visits || ours.spread.visits == theirs.spread.visits),
                    "{signal:?} {window:?}: {ours:?} {theirs:?}"
                );
                compared += 1;
            }
            assert_eq!(rollup.streak(now).as_ref(), streaks.get(&rollup.subject));
        }
    }
    assert!(compared > 1000 && !streaks.is_empty());
}
