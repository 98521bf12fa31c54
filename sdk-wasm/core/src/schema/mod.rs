//! JSON Schema validation, draft-07 and 2020-12.
//!
//! - A verdict is never a guess: a keyword that cannot be judged is `Unsure`, and that spreads only
//!   as far as the result depends on it.
//! - Work and depth are bounded. Once either runs out, every loop ends and the input is unchecked.
//! - The `content*` keywords are annotations, as both drafts have them by default. So is `format`,
//!   except for those that the host chooses to check.

mod array;
mod object;

use crate::Verdict::{No, Unsure, Yes};
use crate::decimal::{is_multiple, is_whole};
use crate::host::Dialect;
use crate::{Host, Ref, Verdict, word};

/// Steps for one input, a few milliseconds' worth. A step is one item or key visited.
const FUEL: i32 = 100_000;
/// Schemas or values inside one another, references included.
const MAX_DEPTH: u32 = 128;
/// As the least number of entries that must pass: all of them. No JSON number is infinite.
const EVERY: f64 = f64::INFINITY;

/// Whether a call's input meets its tool's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validation {
    /// It cannot be told.
    Unchecked,
    /// It does.
    Passed,
    /// It does once top-level arrays and objects that came as JSON strings are parsed.
    Coerced,
    /// It does not. The host's last [`Host::blame`] says where.
    Failed,
}

/// Judges `input` against `schema`.
pub fn validate(host: &impl Host, schema: Ref, input: Ref) -> Validation {
    let declared = host.get(schema, word::SCHEMA);
    let dialect = if declared.exists() { host.dialect(declared) } else { Dialect::Draft2020 };
    if dialect == Dialect::Unknown {
        return Validation::Unchecked;
    }
    let mut checker =
        Checker { host, dialect, fuel: FUEL, depth: 0, input, reparsed: Ref::NONE, wanted_container: false };
    let mut success = Validation::Passed;
    loop {
        let verdict = checker.check(schema, checker.input, word::NOT);
        match verdict {
            _ if checker.fuel <= 0 => return Validation::Unchecked,
            Yes => return success,
            Unsure => return Validation::Unchecked,
            No if !checker.reparsed.exists() => return Validation::Failed,
            No => {
                checker.input = core::mem::replace(&mut checker.reparsed, Ref::NONE);
                success = Validation::Coerced;
            }
        }
    }
}

struct Checker<'a, H> {
    host: &'a H,
    dialect: Dialect,
    fuel: i32,
    depth: u32,
    input: Ref,
    /// The input with one more parameter parsed, to be tried if this round fails.
    reparsed: Ref,
    /// Whether a value was refused where an array or an object would have had a chance.
    wanted_container: bool,
}

/// One keyword of a schema, and the value that it is applied to.
#[derive(Clone, Copy)]
struct Site {
    schema: Ref,
    keyword: Ref,
    /// The keyword's own value.
    rule: Ref,
    value: Ref,
}

/// A test of a list's entry and its index. It captures nothing, so the one loop needs no vtables.
type Test<C> = fn(&mut C, &Site, Ref, u32) -> Verdict;

impl<H: Host> Checker<'_, H> {
    /// `via` is the keyword that led here, which takes the blame if `schema` is `false`.
    fn check(&mut self, schema: Ref, value: Ref, via: Ref) -> Verdict {
        let host = self.host;
        let form = host.kind(schema);
        if form == word::BOOLEAN {
            return self.blamed((host.number(schema) != 0.0).into(), via);
        }
        if form != word::OBJECT || !host.kind(value).exists() {
            return Unsure;
        }
        let reference = if self.is_draft7() { host.get(schema, word::REF) } else { Ref::NONE };
        self.descend();
        let keys = self.keys(schema);
        let site = Site { schema, keyword: via, rule: reference, value };
        let verdict = self.all(keys, &site, |this, site, key, _| {
            let keyword = this.host.word(key);
            // Draft-07 ignores what stands beside a reference.
            if !keyword.exists() || (site.rule.exists() && keyword != word::REF) {
                return Yes;
            }
            this.keyword(&Site { keyword, rule: this.host.get(site.schema, keyword), ..*site })
        });
        self.depth -= 1;
        verdict
    }

    fn keyword(&mut self, site: &Site) -> Verdict {
        let host = self.host;
        let &Site { schema, keyword, rule, value } = site;
        let kind = host.kind(value);
        let within = |first: Ref, last: Ref| (first.0..=last.0).contains(&keyword.0);
        let branch: Test<Self> = |this, site, branch, _| this.check(branch, site.value, site.keyword);
        let verdict = match keyword {
            word::TYPE if host.kind(rule) == word::ARRAY => self.any(rule, site, Self::has_type),
            word::TYPE => self.has_type(site, rule, 0),
            word::ENUM => self.any(rule, site, |this, site, option, _| this.equal(option, site.value)),
            word::CONST => self.equal(rule, value),
            word::ANY_OF => self.any(rule, site, branch),
            word::ONE_OF => self.count(rule, 1.0, 1.0, site, branch),
            word::NOT => self.check(rule, value, keyword).negated(),
            word::DYNAMIC_REF | word::RECURSIVE_REF => Unsure,
            word::SCHEMA if host.dialect(rule) != self.dialect => {
                // The keywords beside it would be read by the wrong draft's rules.
                self.fuel = 0;
                Unsure
            }
            // These pass on the fault of the schema that they apply.
            word::ALL_OF => return self.all(rule, site, branch),
            word::REF => return self.check(host.resolve(schema), value, keyword),
            word::IF => return self.conditional(schema, rule, value),
            word::PREFIX_ITEMS | word::DEPENDENT_REQUIRED | word::DEPENDENT_SCHEMAS if self.is_draft7() => Yes,
            _ if kind == word::NUMBER && within(word::MINIMUM, word::MULTIPLE_OF) => {
                self.bound(keyword, rule, host.number(value))
            }
            word::PATTERN if kind == word::STRING => host.matches(rule, value),
            word::FORMAT if kind == word::STRING => host.has_format(rule, value),
            word::MIN_LENGTH | word::MAX_LENGTH if kind == word::STRING => {
                let length = host.size(value);
                self.fuel -= (length >> 8) as i32;
                self.bound(keyword, rule, length.into())
            }
            word::MIN_ITEMS | word::MAX_ITEMS if kind == word::ARRAY => {
                self.bound(keyword, rule, host.size(value).into())
            }
            word::MIN_PROPERTIES | word::MAX_PROPERTIES if kind == word::OBJECT => {
                let keys = self.keys(value);
                self.bound(keyword, rule, host.size(keys).into())
            }
            _ if kind == word::ARRAY && within(word::ITEMS, word::PREFIX_ITEMS) => return self.array_keyword(site),
            _ if kind == word::OBJECT && within(word::REQUIRED, word::DEPENDENT_SCHEMAS) => {
                return self.object_keyword(site);
            }
            _ => Yes,
        };
        self.blamed(verdict, keyword)
    }

    fn has_type(&mut self, site: &Site, name: Ref, _: u32) -> Verdict {
        let kind = self.host.kind(site.value);
        match self.host.word(name) {
            word::INTEGER => (kind == word::NUMBER && is_whole(self.host.number(site.value))).into(),
            wanted if wanted.exists() && wanted.0 <= word::OBJECT.0 => self.is_kind(wanted, kind).into(),
            _ => Unsure,
        }
    }

    fn is_kind(&mut self, wanted: Ref, kind: Ref) -> bool {
        self.wanted_container |= matches!(wanted, word::ARRAY | word::OBJECT);
        wanted == kind
    }

    fn bound(&self, keyword: Ref, rule: Ref, actual: f64) -> Verdict {
        if self.host.kind(rule) != word::NUMBER {
            return Unsure;
        }
        let limit = self.host.number(rule);
        Verdict::from(match keyword {
            word::MULTIPLE_OF => return is_multiple(actual, limit),
            word::EXCLUSIVE_MINIMUM => actual > limit,
            word::EXCLUSIVE_MAXIMUM => actual < limit,
            word::MINIMUM | word::MIN_LENGTH | word::MIN_ITEMS | word::MIN_PROPERTIES => actual >= limit,
            _ => actual <= limit,
        })
    }

    fn conditional(&mut self, schema: Ref, condition: Ref, value: Ref) -> Verdict {
        let keyword = match self.check(condition, value, word::IF) {
            Yes => word::THEN,
            No => word::ELSE,
            Unsure => return Unsure,
        };
        let branch = self.host.get(schema, keyword);
        if branch.exists() { self.check(branch, value, keyword) } else { Yes }
    }

    fn equal(&mut self, wanted: Ref, value: Ref) -> Verdict {
        let host = self.host;
        let (form, kind) = (host.kind(wanted), host.kind(value));
        if !form.exists() || !kind.exists() {
            return Unsure;
        }
        if !self.is_kind(form, kind) {
            return No;
        }
        let (left, right) = match kind {
            word::ARRAY => (wanted, value),
            word::OBJECT => (self.keys(wanted), self.keys(value)),
            _ => return host.same(wanted, value).into(),
        };
        if host.size(left) != host.size(right) {
            return No;
        }
        self.descend();
        let site = Site { schema: Ref::NONE, keyword: Ref::NONE, rule: wanted, value };
        let verdict = self.all(left, &site, |this, site, entry, index| {
            let host = this.host;
            if host.kind(site.value) == word::ARRAY {
                return this.equal(entry, host.item(site.value, index));
            }
            let member = host.get(site.value, entry);
            if member.exists() { this.equal(host.get(site.rule, entry), member) } else { No }
        });
        self.depth -= 1;
        verdict
    }

    /// Whether every entry of `list` passes. It stops at the first that fails, whose fault stands.
    fn all(&mut self, list: Ref, site: &Site, test: Test<Self>) -> Verdict {
        self.count(list, EVERY, f64::INFINITY, site, test)
    }

    fn any(&mut self, list: Ref, site: &Site, test: Test<Self>) -> Verdict {
        self.count(list, 1.0, f64::INFINITY, site, test)
    }

    /// Whether the number of entries that pass lies between `least` and `most`. It stops once that is certain.
    fn count(&mut self, list: Ref, least: f64, most: f64, site: &Site, test: Test<Self>) -> Verdict {
        if self.host.kind(list) != word::ARRAY {
            return Unsure;
        }
        let size = self.host.size(list);
        let least = if least == EVERY { size.into() } else { least };
        let (mut certain, mut possible, mut index) = (0, size, 0);
        loop {
            if f64::from(possible) < least || f64::from(certain) > most {
                return No;
            } else if f64::from(certain) >= least && f64::from(possible) <= most {
                return Yes;
            } else if index == size || self.fuel <= 0 {
                return Unsure;
            }
            self.fuel -= 1;
            let verdict = test(self, site, self.host.item(list, index), index);
            certain += u32::from(verdict == Yes);
            possible -= u32::from(verdict == No);
            index += 1;
        }
    }

    /// Checks a member or an item, and on failure adds its place to the fault's pointer.
    fn check_within(&mut self, schema: Ref, value: Ref, via: Ref, key: Ref, index: u32) -> Verdict {
        let verdict = self.check(schema, value, via);
        if verdict == No {
            self.host.blame_within(key, index);
        }
        verdict
    }

    fn keys(&mut self, object: Ref) -> Ref {
        if self.host.kind(object) != word::OBJECT {
            return Ref::NONE;
        }
        let keys = self.host.keys(object);
        self.fuel -= (self.host.size(keys) >> 1) as i32;
        keys
    }

    fn descend(&mut self) {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.fuel = 0;
        }
    }

    fn blamed(&self, verdict: Verdict, keyword: Ref) -> Verdict {
        if verdict == No {
            self.host.blame(keyword);
        }
        verdict
    }

    fn is_draft7(&self) -> bool {
        self.dialect == Dialect::Draft7
    }
}
