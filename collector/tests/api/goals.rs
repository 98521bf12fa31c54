use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Collector, SpanBuilder, call, export_with};
use crate::{each, find, minutes, store};

const PURCHASE: &str = "[[goals]]\napp = 'shop'\nname = 'purchase'\nstart = ['search']\ndone = ['checkout']\n";

/// A visit's calls a minute apart, from `ago` minutes ago. `tool!` throws, and `tool?` finds nothing.
fn visit(session: &str, ago: u64, tools: &str) -> Vec<SpanBuilder> {
    let step = |(index, word): (usize, &str)| {
        let step = call(word.trim_end_matches(['!', '?'])).attr("session.id", session).ago(minutes(ago - index as u64));
        step.outcome(if word.ends_with('!') { "thrown" } else { "ok" })
            .attr("toolwatch.result.empty", word.ends_with('?'))
    };
    tools.split(' ').enumerate().map(step).collect()
}

fn visits(name: &str, count: usize, ago: u64, tools: &str) -> Vec<SpanBuilder> {
    (0..count).flat_map(|index| visit(&format!("{name}{index}"), ago, tools)).collect()
}

fn counts(row: &Value) -> Value {
    json!([row["started"], row["completed"], row["open"], row["rate"]])
}

#[test]
fn a_release_that_empties_a_search_is_seen_though_no_call_fails() {
    let collector = Collector::start(PURCHASE);
    store(&collector, "1", visits("a", 24, 300, "search add checkout"));
    store(&collector, "2", visits("b", 24, 100, "search? search?"));
    store(&collector, "3", [visits("c", 3, 10, "search checkout"), vec![call("search"), call("checkout")]].concat());

    let goal = &collector.api("/api/v1/goals")["goals"][0];
    assert_eq!(counts(goal), json!([51, 24, 3, 0.5]));
    assert_eq!(goal["calls_without_session"], 2);
    assert_eq!(each(&goal["releases"], "release"), json!(["3", "2", "1"]));
    assert_eq!(each(&goal["releases"], "rate"), json!([null, 0.0, 1.0]));
    assert_eq!(each(&goal["releases"], "change"), json!([null, "worse", null]));
    let stop = &goal["stopped_at"][0];
    assert_eq!(
        json!([stop["tool"], stop["outcome"], stop["empty"], stop["visits"]]),
        json!(["search", "ok", true, 24])
    );
    assert_eq!(
        collector.api(&format!("/api/v1/sessions/{}", stop["sessions"][9].as_str().unwrap()))["spans"][0]["release"],
        "2"
    );
    assert_eq!(collector.api("/api/v1/goals?app=other")["goals"], json!([]));
}

/// The newest release's marks, as `tool measure change`.
fn marks(collector: &Collector) -> Vec<String> {
    let answer = collector.api("/api/v1/releases");
    let tools = answer["releases"][0]["tools"].as_array().unwrap().iter();
    let measures = tools.flat_map(|tool| {
        tool["measures"]
            .as_array()
            .unwrap()
            .iter()
            .map(move |measure| [&tool["tool"], &measure["measure"], &measure["change"]])
    });
    measures
        .filter_map(|[tool, measure, change]| {
            Some(format!("{} {} {}", tool.as_str()?, measure.as_str()?, change.as_str()?))
        })
        .collect()
}

#[test]
fn with_no_goal_a_release_is_marked_for_empty_results_and_lost_reach_but_not_for_being_small_or_young() {
    let collector = Collector::start("");
    store(&collector, "1", visits("a", 200, 500, "search add checkout"));
    store(&collector, "quiet", visits("b", 24, 400, "search add checkout"));
    assert_eq!(marks(&collector), [""; 0]);
    store(&collector, "broken", visits("c", 24, 300, "search?"));
    assert_eq!(marks(&collector), ["add reach worse", "checkout reach worse", "search empty_rate worse"]);
    store(&collector, "mended", visits("d", 24, 200, "search add checkout"));
    assert_eq!(marks(&collector), ["search empty_rate better"]);
    store(&collector, "young", visits("e", 50, 4, "search"));
    assert_eq!(marks(&collector), [""; 0]);
    // Only this release's SDK can tell an empty result.
    store(
        &collector,
        "new sdk",
        visits("f", 50, 2, "search?").into_iter().map(|call| call.attr("browser.language", "en")),
    );
    assert_eq!(marks(&collector), [""; 0]);
}

#[test]
fn only_visits_that_lost_no_call_to_sampling_count_and_they_are_weighted() {
    let collector = Collector::start(PURCHASE);
    let weighted = |calls: Vec<SpanBuilder>, key: &'static str, weight: f64| {
        calls.into_iter().map(move |call| call.attr(key, weight))
    };
    let kept = weighted(
        [visit("a", 90, "search checkout"), visit("b", 90, "search!")].concat(),
        "toolwatch.visit_weight",
        10.0,
    );
    store(&collector, "2", kept.chain(weighted(visits("c", 9, 90, "search!"), "toolwatch.visit_weight", 0.0)));
    // An older SDK sampled call by call, so even a visit with no weighted call may have lost some.
    store(
        &collector,
        "1",
        weighted(visit("d", 200, "search"), "toolwatch.sample_weight", 10.0).chain(visit("e", 200, "search!")),
    );

    let goal = &collector.api("/api/v1/goals")["goals"][0];
    assert_eq!((counts(goal), &goal["visits_left_out"]), (json!([20, 10, 0, 0.5]), &json!(11)));
    assert_eq!(each(&collector.api("/api/v1/paths")["paths"], "visits"), json!([10, 10]));
}

#[test]
fn paths_mark_failures_and_retries_and_suggest_a_goal_that_works() {
    let collector = Collector::start("");
    let odd = "pay\"\\now";
    let calls = [
        visits("a", 5, 90, &format!("search search {odd}")),
        visits("b", 3, 90, &format!("search! search {odd}!")),
        visit("c", 90, "a b c d e f g h i!"),
    ];
    store(&collector, "1", calls.concat());

    let answer = collector.api("/api/v1/paths");
    assert_eq!(
        (each(&answer["paths"], "visits"), each(&answer["paths"], "continues")),
        (json!([5, 3, 1]), json!([false, false, true]))
    );
    let steps = &answer["paths"][1]["steps"];
    assert_eq!((each(steps, "retried"), each(steps, "outcome")), (json!([true, false]), json!(["ok", "thrown"])));
    assert_eq!(collector.api("/api/v1/paths?tool=i")["visits"], 1);

    assert_eq!(each(&answer["suggestions"], "done"), json!([odd]));
    let configured = Collector::start(answer["suggestions"][0]["config"].as_str().unwrap());
    store(&configured, "1", calls.concat());
    assert_eq!(counts(&configured.api("/api/v1/goals")["goals"][0]), json!([8, 5, 0, 0.625]));
}

#[test]
fn an_error_says_what_followed_and_is_ranked_by_the_visits_that_it_ended() {
    let collector = Collector::start("");
    let calls = [
        visits("a", 4, 90, "pay! login pay"),
        visits("b", 1, 90, "pay! pay! pay!"),
        visits("c", 3, 90, "pay! help"),
        visits("d", 2, 90, "pay pay!"),
        visits("e", 5, 90, "ship!"),
    ];
    store(&collector, "1", calls.concat());

    let errors = &collector.api("/api/v1/errors")["errors"];
    assert_eq!((each(errors, "tool"), each(errors, "visits_ended")), (json!(["pay", "ship"]), json!([null, null])));
    let next = &collector.api(&format!("/api/v1/errors/{}", errors[0]["group"].as_str().unwrap()))["next"];
    assert_eq!(*next, json!({ "recovered": 4, "retried": 1, "other_tool": 3, "gave_up": 2 }));
    let ranked = &collector.api("/api/v1/errors?sort=visits_ended")["errors"];
    assert_eq!((each(ranked, "tool"), each(ranked, "visits_ended")), (json!(["ship", "pay"]), json!([5, 3])));
    assert_eq!(each(&collector.api("/api/v1/errors?sort=visits_ended&limit=1")["errors"], "tool"), json!(["ship"]));
}

#[test]
fn a_range_with_too_many_calls_is_estimated_from_a_share_of_its_visits_and_a_rare_release_is_not() {
    let (collector, database) = Collector::start_writable(PURCHASE);
    database.sql(
        "INSERT INTO calls (time, span_id, app, release, session, tool, weight) \
         SELECT now() - 7200 + number % 3, reinterpretAsFixedString(bitOr(number, 0x0100000000000000)), 'shop', \
             if(intDiv(number, 3) < 40, 'rare', 'common'), toString(intDiv(number, 3)), \
             ['search', 'add', if(intDiv(number, 3) % 4 = 0, 'checkout', 'help')][number % 3 + 1], 1 \
         FROM numbers(210000)",
    );
    let goal = &collector.api("/api/v1/goals")["goals"][0];
    assert_eq!(goal["one_visit_in"], 2);
    assert!((goal["started"].as_f64().unwrap() / 70_000.0 - 1.0).abs() < 0.02, "{}", goal["started"]);
    assert!((goal["rate"].as_f64().unwrap() - 0.25).abs() < 0.01, "{}", goal["rate"]);
    let rare = &collector.api("/api/v1/goals?release=rare")["goals"][0];
    assert_eq!((counts(rare), &rare["one_visit_in"]), (json!([40, 10, 0, 0.25]), &json!(1)));
}

#[test]
fn the_drawn_column_holds_whole_visits_and_answers_for_a_range_with_millions_of_calls() {
    let (collector, database) = Collector::start_writable(PURCHASE);
    // Rollups play no part here, and would take most of the time.
    let insert = "INSERT INTO calls (time, app, session, tool, outcome, error_group, weight, mended) \
         WITH intDiv(number, 2) AS visit, number % 2 = 1 AND visit % 4 > 0 AS fails \
         SELECT toDateTime64(toStartOfHour(now()) - 7200, 9) + toIntervalMicrosecond(number), 'shop', if(visit % 10 = 9, '', toString(visit)), \
             ['search', 'checkout'][number % 2 + 1], if(fails, 'thrown', 'ok'), fails, 1, true \
         FROM numbers";
    (0..14).for_each(|piece| _ = database.sql(&format!("{insert}({}, 150000)", piece * 150_000)));
    let goal = &collector.api("/api/v1/goals")["goals"][0];
    assert_eq!(goal["one_visit_in"], 32);
    for (field, expected) in [("started", 945_000.0), ("completed", 262_500.0), ("calls_without_session", 210_000.0)] {
        assert!((goal[field].as_f64().unwrap() / expected - 1.0).abs() < 0.05, "{field}: {}", goal[field]);
    }
    assert_eq!(each(&goal["stopped_at"], "tool"), json!(["checkout"]));
    assert_eq!(counts(&collector.api("/api/v1/goals?user=nobody")["goals"][0]), json!([0, 0, 0, null]));
}

/// A call of the random visits. `second` is how long before the test's start it began, as a negative number.
#[derive(Clone)]
struct Made {
    second: i64,
    tool: &'static str,
    outcome: &'static str,
    empty: bool,
    release: &'static str,
    device: &'static str,
}

type Passes = fn(&Made) -> bool;

/// The rules of a goal, read as plainly as they can be: the first and the last call of each try, and whether it was done.
fn reference<'a>(calls: &'a [Made], start: &[&str], done: &[&str], within: i64) -> Vec<(&'a Made, &'a Made, bool)> {
    let mut tries: Vec<(&Made, &Made, bool)> = Vec::new();
    for call in calls {
        let is_running =
            tries.last().is_some_and(|(first, _, is_done)| !is_done && call.second <= first.second + within);
        if !is_running && (start.is_empty() || start.contains(&call.tool)) {
            tries.push((call, call, false));
        } else if !is_running {
            continue;
        }
        let running = tries.last_mut().unwrap();
        (running.1, running.2) = (call, call.outcome == "ok" && done.contains(&call.tool));
    }
    tries
}

#[test]
fn counts_agree_with_a_plain_reference_over_random_visits_that_come_late_and_twice() {
    let goals: [(&[&str], &[&str], i64); 3] =
        [(&["search"], &["checkout"], 1800), (&[], &["add", "checkout"], 600), (&["search", "add"], &["add"], 3600)];
    let config = goals.iter().enumerate().map(|(name, (start, done, within))| {
        format!("[[goals]]\napp = 'shop'\nname = '{name}'\nstart = {start:?}\ndone = {done:?}\nwithin = '{within}s'\n")
    });
    let collector = Collector::start(&config.collect::<String>());

    // Times lie on a grid of five minutes, so that many fall exactly on a limit, and none near the test's own clock.
    let mut rng = fastrand::Rng::with_seed(19);
    let mut make = |_| {
        let (mut second, mut calls) = (-300 * rng.i64(1..120) + 290, Vec::new());
        let device = ["glasses", "desktop"][rng.usize(..2)];
        while second < 0 && calls.len() < 12 && rng.u8(..10) > 0 {
            let tool = ["search", "search", "add", "checkout", "help"][rng.usize(..5)];
            let outcome = ["ok", "ok", "ok", "thrown", "handled"][rng.usize(..5)];
            let release = if second > -14_000 { "2" } else { "1" };
            calls.push(Made { second, tool, outcome, empty: outcome == "ok" && rng.u8(..4) == 0, release, device });
            second += 300 * rng.i64(1..5);
        }
        calls
    };
    let visits: Vec<Vec<Made>> = (0..300).map(&mut make).collect();

    let start = jiff::Timestamp::now().as_second();
    let mut exports = Vec::new();
    for (session, made) in
        visits.iter().enumerate().flat_map(|(session, calls)| calls.iter().map(move |made| (session, made)))
    {
        let time = format!("{}000000000", start + made.second);
        let span = call(made.tool)
            .outcome(made.outcome)
            .attr("session.id", format!("s{session}"))
            .attr("toolwatch.result.empty", made.empty);
        let span = span.field("startTimeUnixNano", time.clone()).field("endTimeUnixNano", time).json();
        let resource = [
            ("service.name", json!("shop")),
            ("service.version", json!(made.release)),
            ("toolwatch.device", json!(made.device)),
        ];
        exports.extend(vec![
            export_with(&resource, [span])["resourceSpans"][0].clone();
            1 + usize::from(rng.u8(..5) == 0)
        ]);
    }
    rng.shuffle(&mut exports);
    for some in exports.chunks(400) {
        assert_eq!(collector.send(&json!({ "resourceSpans": some })).status, 200);
        collector.settle();
    }

    let at = |second: i64| jiff::Timestamp::from_second(start).unwrap() - Duration::from_secs(second.unsigned_abs());
    let filters: [(String, Passes); 4] = [
        (String::new(), |_| true),
        ("release=2".into(), |first| first.release == "2"),
        ("device=glasses".into(), |first| first.device == "glasses"),
        (format!("since={}&until={}", at(-18_010), at(-9010)), |first| (-18_010..-9010).contains(&first.second)),
    ];
    for (filter, passes) in filters {
        let answer = collector.api(&format!("/api/v1/goals?{filter}"));
        for (name, (start, done, within)) in goals.into_iter().enumerate() {
            let goal = find(&answer["goals"], "name", &name.to_string());
            let tries = visits.iter().flat_map(|calls| reference(calls, start, done, within));
            let tries: Vec<_> = tries.filter(|(first, ..)| passes(first)).collect();
            let is_open = |first: &Made| first.second > -within;
            let expected = |chosen: &dyn Fn(&Made) -> bool| {
                let tries: Vec<_> = tries.iter().filter(|(first, ..)| chosen(first)).collect();
                let open = tries.iter().filter(|(first, ..)| is_open(first)).count();
                let completed = tries.iter().filter(|(first, _, is_done)| *is_done && !is_open(first)).count();
                json!([tries.len(), completed, open])
            };
            let found = |row: &Value| json!([row["started"], row["completed"], row["open"]]);
            assert!(tries.len() > 50);
            assert_eq!(found(goal), expected(&|_| true), "goal {name}, {filter}");
            for row in goal["releases"].as_array().unwrap() {
                assert_eq!(found(row), expected(&|first| row["release"] == first.release));
            }
            for row in goal["devices"].as_array().unwrap() {
                assert_eq!(found(row), expected(&|first| row["name"] == first.device));
            }
            let over_time = goal["points"].as_array().unwrap().iter().map(|point| point["started"].as_u64().unwrap());
            assert_eq!(over_time.sum::<u64>(), tries.len() as u64);

            let mut stops = BTreeMap::new();
            for (_, last, _) in tries.iter().filter(|(first, _, is_done)| !is_done && !is_open(first)) {
                *stops.entry(json!([last.tool, last.outcome, last.empty]).to_string()).or_insert(0) += 1;
            }
            let stop = |row: &Value| {
                (json!([row["tool"], row["outcome"], row["empty"]]).to_string(), row["visits"].as_u64().unwrap())
            };
            assert_eq!(goal["stopped_at"].as_array().unwrap().iter().map(stop).collect::<BTreeMap<_, _>>(), stops);
        }
    }
}
