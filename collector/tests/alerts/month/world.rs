//! A month of visits to three apps with fifty tools, and the faults that are planted in it.

use std::ops::Range;

use fastrand::Rng;

pub(super) const MINUTE: i64 = 60_000;
pub(super) const HOUR: i64 = 60 * MINUTE;
pub(super) const DAY: i64 = 24 * HOUR;
/// Each app's name, tools and visits a day.
pub(super) const APPS: [(&str, usize, f64); 3] = [("shop", 24, 15_000.0), ("maps", 16, 3000.0), ("notes", 10, 200.0)];
const CALLS_PER_VISIT: f64 = 3.0;
const OF_EACH_KIND: usize = 5;

/// How a call or a registration ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Ok,
    Slow,
    Sloppy,
    /// With its error group.
    Thrown(u64),
    Missed,
    Invalid,
    Stale,
    Handled,
    Registered,
    Refused,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Event {
    /// Milliseconds since the start.
    pub(super) at: i64,
    pub(super) visit: u32,
    pub(super) release: usize,
    pub(super) ending: Ending,
    pub(super) weight: f64,
}

pub(super) struct Tool {
    pub(super) app: usize,
    pub(super) name: String,
    pub(super) sample_rate: f64,
    /// In the order of time.
    pub(super) events: Vec<Event>,
    /// Its share of its app's calls.
    share: f64,
    failure_rate: f64,
    handled_rate: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    /// Every call fails. It can hit any tool at any hour.
    Outage,
    /// It is planted where it comes to at least one and a half times its rule's count.
    Other,
    /// One of those, on a tool that is too quiet for that.
    Faint,
}

#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub(super) kind: &'static str,
    pub(super) class: Class,
    pub(super) app: usize,
    /// `None` where the whole app falls silent.
    pub(super) tool: Option<usize>,
    pub(super) time: Range<i64>,
    pub(super) ending: Ending,
    share: f64,
    /// The one release that has it.
    release: Option<usize>,
}

pub(super) struct World {
    pub(super) tools: Vec<Tool>,
    /// For each app, when each of its releases came.
    pub(super) deploys: [Vec<i64>; 3],
    pub(super) faults: Vec<Fault>,
    pub(super) loops: usize,
}

/// How busy that time of day is, against the day's mean. The night has a fortieth of the afternoon's traffic.
fn daylight(at: i64) -> f64 {
    let wave = (1.0 - (std::f64::consts::TAU * ((at - 3 * HOUR) % DAY) as f64 / DAY as f64).cos()) / 2.0;
    (0.025 + wave) / 0.525
}

/// An error that no tool has yet.
const NEW: Ending = Ending::Thrown(0);
const OLD: Ending = Ending::Thrown(2);

/// Name, what the calls do, their share, the fault's minutes, and how many such calls a rule needs in how many minutes.
#[rustfmt::skip]
const KINDS: [(&str, Ending, f64, i64, f64, i64); 12] = [
    ("fast burn", OLD, 0.3, 90, 20.0, 60),
    ("slow burn", OLD, 0.1, 480, 50.0, 360),
    ("deadline misses", Ending::Missed, 0.15, 60, 10.0, 10),
    ("slow calls", Ending::Slow, 0.3, 60, 10.0, 10),
    ("invalid input", Ending::Invalid, 0.5, 60, 10.0, 10),
    ("accepted bad input", Ending::Sloppy, 0.5, 60, 10.0, 10),
    ("stale calls", Ending::Stale, 0.25, 60, 10.0, 10),
    ("failed registrations", Ending::Refused, 0.6, 60, 10.0, 10),
    ("catch-all", Ending::Handled, 0.7, 60, 20.0, 10),
    ("new error", NEW, 0.03, 240, 5.0, 240),
    ("release with a new error", NEW, 0.07, 360, 5.0, 360),
    ("release with more of an old error", OLD, 0.07, 360, 20.0, 360),
];

impl World {
    pub(super) fn new(seed: u64, length: i64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut tools = Vec::new();
        for (app, &(_, count, _)) in APPS.iter().enumerate() {
            let popularity = |rank: usize| 1.0 / (rank + 1) as f64;
            tools.extend((0..count).map(|rank| Tool {
                app,
                name: format!("tool_{rank}"),
                sample_rate: match (app, rank) {
                    (0, 3) => 0.01,
                    (0, 9) => 0.0,
                    (0, 5) | (1, 0 | 2) => 0.1,
                    _ => 1.0,
                },
                events: Vec::new(),
                share: popularity(rank) / (0..count).map(popularity).sum::<f64>(),
                failure_rate: if rank % 6 == 3 { 0.015 } else { 0.001 + 0.006 * rng.f64() },
                handled_rate: if rank % 5 == 4 { 0.1 } else { 0.0 },
            }));
        }
        let deploys = APPS.map(|_| {
            let next = |at: &i64| Some((at / DAY + rng.i64(1..=4)) * DAY + rng.i64(9 * HOUR..17 * HOUR));
            Vec::from_iter(std::iter::successors(Some(0), next).take_while(|at| *at < length))
        });
        let mut world = Self { tools, deploys, faults: Vec::new(), loops: 0 };
        if length > 10 * DAY {
            world.plant(rng, length);
        }
        let mut visit = 0;
        for (app, (.., daily)) in APPS.into_iter().enumerate() {
            let mut at = 0;
            while at < length {
                // Thinning: visits come at twice the mean rate, and some are left out.
                at += (-(1.0 - rng.f64()).ln() * DAY as f64 / daily / 2.0) as i64;
                if rng.f64() * 2.0 < daylight(at) {
                    visit += 1;
                    world.visit(rng, app, visit, at);
                }
            }
        }
        world.tools.iter_mut().for_each(|tool| tool.events.sort_by_key(|event| event.at));
        world
    }

    fn expected_calls(&self, tool: usize, time: Range<i64>) -> f64 {
        let Tool { app, share, .. } = self.tools[tool];
        time.step_by(MINUTE as usize).map(daylight).sum::<f64>() * APPS[app].2 / 1440.0 * CALLS_PER_VISIT * share
    }

    /// Adds the first fault that `draw` gives which keeps three hours from any other of its tool.
    fn add(&mut self, rng: &mut Rng, length: i64, draw: impl Fn(&Self, &mut Rng, usize, i64) -> Option<Fault>) {
        let attempt = |_| {
            let (tool, start) = (rng.usize(..self.tools.len()), rng.i64(2 * DAY..length - 2 * DAY));
            let new = draw(self, rng, tool, start)
                .filter(|fault| fault.time.start > DAY && fault.time.end < length - HOUR)?;
            let clashes = |old: &Fault| {
                (old.app == new.app && old.tool.zip(new.tool).is_none_or(|(a, b)| a == b))
                    && (old.time.start < new.time.end + 3 * HOUR && new.time.start < old.time.end + 3 * HOUR)
            };
            (!self.faults.iter().any(clashes)).then_some(new)
        };
        let mut fault = (0..100_000).find_map(attempt).expect("room for a fault");
        if fault.ending == NEW {
            fault.ending = Ending::Thrown(100 + self.faults.len() as u64);
        }
        self.faults.push(fault);
    }

    fn plant(&mut self, rng: &mut Rng, length: i64) {
        for index in 0..OF_EACH_KIND {
            self.add(rng, length, |_, rng, _, start| {
                let start = start / DAY * DAY + rng.i64(9 * HOUR..20 * HOUR);
                let (time, ending) = (start..start + 2 * HOUR, Ending::Ok);
                Some(Fault {
                    kind: "silent app",
                    class: Class::Other,
                    app: index % 2,
                    tool: None,
                    time,
                    ending,
                    share: 0.0,
                    release: None,
                })
            });
        }
        for (kind, ending, share, minutes, count, window) in KINDS {
            for class in [Class::Other; OF_EACH_KIND].into_iter().chain([Class::Faint]) {
                self.add(rng, length, |world, rng, tool, start| {
                    let app = world.tools[tool].app;
                    let release = kind.starts_with("release").then(|| rng.usize(1..world.deploys[app].len()));
                    let start = release.map_or(start, |release| world.deploys[app][release]);
                    // The rules count no share of a tool that sends no success.
                    let bad_calls = share * world.expected_calls(tool, start..start + window * MINUTE);
                    let is_visible = bad_calls >= 1.5 * count && world.tools[tool].sample_rate > 0.0;
                    let time = start..start + minutes * MINUTE;
                    let fault = Fault { kind, class, app, tool: Some(tool), time, ending, share, release };
                    (is_visible == (class == Class::Other) && bad_calls >= 0.2 * count).then_some(fault)
                });
            }
        }
        // An outage lasts half an hour, and until the tool would have had twenty calls.
        for index in 0..4 * OF_EACH_KIND {
            self.add(rng, length, |world, _, tool, start| {
                let mut ends = (1..100).map(|halves| start + halves * 30 * MINUTE);
                let time = start..ends.find(|end| world.expected_calls(tool, start..*end) >= 20.0)?;
                let (app, ending) = (world.tools[tool].app, if index % 2 == 0 { OLD } else { NEW });
                Some(Fault {
                    kind: "outage",
                    class: Class::Outage,
                    app,
                    tool: Some(tool),
                    time,
                    ending,
                    share: 1.0,
                    release: None,
                })
            });
        }
    }

    fn visit(&mut self, rng: &mut Rng, app: usize, visit: u32, mut at: i64) {
        if self.faults.iter().any(|fault| fault.tool.is_none() && fault.app == app && fault.time.contains(&at)) {
            return;
        }
        // A release spreads over half an hour, and one visit in fifty has yesterday's page in its cache.
        let age = if rng.f64() < 0.02 { DAY } else { rng.i64(0..30 * MINUTE) };
        let release = self.deploys[app].partition_point(|deploy| *deploy <= at - age).max(1) - 1;
        let (first, luck) = (APPS[..app].iter().map(|(_, tools, _)| tools).sum::<usize>(), rng.f64());
        let mut registered = Vec::new();
        loop {
            let mut left = rng.f64();
            let is_chosen = |index: &usize| {
                left -= self.tools[*index].share;
                left < 0.0
            };
            let index = (first..first + APPS[app].1).find(is_chosen).unwrap_or(first);
            let is_here = |fault: &&Fault| {
                fault.tool == Some(index)
                    && fault.time.contains(&at)
                    && fault.release.is_none_or(|only| only == release)
            };
            let planted =
                self.faults.iter().find(is_here).filter(|fault| rng.f64() < fault.share).map(|fault| fault.ending);
            let tool = &mut self.tools[index];
            let mut event = Event { at, visit, release, ending: Ending::Registered, weight: 1.0 };
            if planted != Some(Ending::Refused) && !registered.contains(&index) {
                registered.push(index);
                tool.events.push(event);
            }
            event.ending = planted.unwrap_or_else(|| usual_ending(rng, tool));
            // An agent tries a failed call again, and once in a while does not stop.
            let mut tries =
                if matches!(event.ending, Ending::Thrown(_) | Ending::Invalid) && rng.f64() < 0.3 { 2 } else { 1 };
            if rng.f64() < 0.0002 {
                (event.ending, tries) = ([OLD, Ending::Invalid, Ending::Missed][rng.usize(..3)], rng.usize(10..60));
                self.loops += 1;
            }
            if event.ending == Ending::Ok {
                event.weight = 1.0 / tool.sample_rate;
            }
            // A visit draws one number, and sends its plain successes only if that is under the tool's rate.
            for _ in 0..if event.ending != Ending::Ok || luck < tool.sample_rate { tries } else { 0 } {
                at += rng.i64(1000..4000);
                tool.events.push(Event { at, ..event });
            }
            at += rng.i64(5000..40_000);
            if rng.f64() * CALLS_PER_VISIT < 1.0 {
                return;
            }
        }
    }
}

/// Each tool has a common error and three rare ones, which a new install meets only after days.
fn usual_ending(rng: &mut Rng, tool: &Tool) -> Ending {
    let error = Ending::Thrown(if rng.f64() < 0.9 { 2 } else { rng.u64(3..6) });
    let chances = [
        (tool.failure_rate, error),
        (tool.handled_rate, Ending::Handled),
        (0.004, Ending::Invalid),
        (0.002, Ending::Sloppy),
        (0.002, Ending::Slow),
        (0.001, Ending::Stale),
        (0.0005, Ending::Missed),
    ];
    let mut left = rng.f64();
    let is_drawn = |(chance, _): &(f64, Ending)| {
        left -= chance;
        left < 0.0
    };
    chances.into_iter().find(is_drawn).map_or(Ending::Ok, |(_, ending)| ending)
}
