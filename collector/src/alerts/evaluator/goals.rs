//! Reads how the goals stand. It takes the raw rows of over a day, so it rests longer than the rest of a review.

use std::collections::BTreeMap;
use std::time::Instant;

use jiff::Timestamp;

use crate::alerts::desk::Desk;
use crate::goals::{Progress, by_app, courses};
use crate::rules::{Rule, Scope, Subject};

/// The next reading waits this many times as long as the last one took.
const REST_FACTOR: u32 = 20;

/// The last reading.
#[derive(Default)]
pub(super) struct Goals {
    pub(super) progress: BTreeMap<Subject, Vec<Progress>>,
    /// When it may be outdated, even if no call comes.
    pub(super) due: Option<Timestamp>,
    rests_until: Timestamp,
}

impl Goals {
    pub(super) async fn update(&mut self, desk: &Desk, now: Timestamp) {
        if desk.goals.is_empty() {
            return;
        }
        if now < self.rests_until {
            self.due = Some(self.rests_until);
            return;
        }
        let began = Instant::now();
        // Late calls change the goals, and prompt no review.
        self.due = Some(now + 12 * desk.settings.interval);
        for (app, goals) in by_app(&desk.goals) {
            let found = courses(&desk.store, app, &goals, now).await;
            self.progress.retain(|subject, _| subject.app != app);
            let found = found.inspect_err(|error| tracing::warn!(app, %error, "cannot judge the app's goals"));
            for (environment, course) in found.unwrap_or_default() {
                let subject = Subject { app: app.to_owned(), environment, tool: String::new() };
                let threshold = desk.settings.threshold(Rule::GoalDropped, &Scope::from(&subject));
                self.progress.entry(subject).or_default().push(course.progress(threshold, now));
                self.due = self.due.into_iter().chain(course.next_change(now)).min();
            }
        }
        // A shorter interval asks for quicker verdicts, and shortens the longest rest with it.
        self.rests_until = now + (began.elapsed() * REST_FACTOR).min(60 * desk.settings.interval);
        desk.progress.send_replace(self.progress.clone());
    }
}
