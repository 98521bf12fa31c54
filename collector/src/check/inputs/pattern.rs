//! Makes up a text that matches a regular expression.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::scenario::from_javascript;

const TRIES: usize = 300;
/// Tools take these most kindly.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890";
const SIGNS: &str = "-_.!@#$%&*+/:,;=?() ";

/// A lookahead or lookbehind, with one level of groups inside.
static LOOKAROUND: LazyLock<Regex> = LazyLock::new(|| {
    let atom = r"\\.|\[(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]|[^()\\\[]";
    Regex::new(&format!(r"\(\?<?[=!](?:{atom}|\((?:{atom})*\))*\)")).expect("a constant pattern")
});

pub(super) fn matches(pattern: &str, text: &str) -> bool {
    fancy_regex::Regex::new(&from_javascript(pattern)).is_ok_and(|pattern| pattern.is_match(text).unwrap_or(false))
}

/// The same for the same `seed`. Lookarounds are met by trying, since only the rest of the pattern is followed.
pub(super) fn example(pattern: &str, lengths: RangeInclusive<usize>, seed: u64) -> Option<String> {
    let pattern = &from_javascript(pattern);
    let whole = fancy_regex::Regex::new(pattern).ok()?;
    let rest = regex_syntax::parse(&LOOKAROUND.replace_all(pattern, "")).ok()?;
    let mut writer =
        Writer { random: fastrand::Rng::with_seed(seed), text: String::new(), most: *lengths.end(), spread: 0 };
    (0..TRIES).find_map(|tried| {
        writer.spread = (tried as u32).min((2 * *lengths.start() as u32).max(12));
        writer.text.clear();
        writer.write(&rest, tried > 0)?;
        // A pattern with no `$` allows anything after it.
        let padded = format!("{:a<width$}", writer.text, width = *lengths.start());
        (lengths.contains(&padded.chars().count()) && whole.is_match(&padded).unwrap_or(false)).then_some(padded)
    })
}

struct Writer {
    random: fastrand::Rng,
    text: String,
    most: usize,
    /// How many more times than it must a part may repeat.
    spread: u32,
}

impl Writer {
    /// `None` where the text grows too long.
    fn write(&mut self, part: &Hir, freely: bool) -> Option<()> {
        match part.kind() {
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
            HirKind::Literal(bytes) => self.text.push_str(std::str::from_utf8(&bytes.0).ok()?),
            HirKind::Class(Class::Unicode(class)) => {
                let allowed = |c: &char| class.ranges().iter().any(|range| (range.start()..=range.end()).contains(c));
                let signs = if freely { SIGNS } else { "" };
                let kind: Vec<_> = PLAIN.chars().chain(signs.chars()).filter(allowed).collect();
                self.text.push(self.random.choice(kind).or(class.ranges().first().map(|range| range.start()))?);
            }
            HirKind::Capture(group) => self.write(&group.sub, freely)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part, freely))?,
            HirKind::Alternation(parts) => {
                let index = if freely { self.random.usize(..parts.len()) } else { 0 };
                self.write(&parts[index], freely)?;
            }
            HirKind::Repetition(repeat) => {
                // An optional part is left out at first, and an open one is written once.
                let least = repeat.min.max(u32::from(repeat.max.is_none()));
                let times = least.saturating_add(self.random.u32(..=self.spread)).min(repeat.max.unwrap_or(u32::MAX));
                for _ in 0..times {
                    let before = self.text.len();
                    self.write(&repeat.sub, freely)?;
                    if self.text.len() == before {
                        break;
                    }
                }
            }
        }
        (self.text.len() <= self.most.saturating_mul(4)).then_some(())
    }
}
