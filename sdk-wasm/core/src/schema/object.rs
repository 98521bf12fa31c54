//! The keywords that look inside an object.

use super::{Checker, Site};
use crate::Verdict::{No, Unsure, Yes};
use crate::{Host, Ref, Verdict, word};

impl<H: Host> Checker<'_, H> {
    pub(super) fn object_keyword(&mut self, site: &Site) -> Verdict {
        let keyed = match site.keyword {
            word::REQUIRED => return self.all(site.rule, site, Self::has_member),
            word::UNEVALUATED_PROPERTIES => return Unsure,
            word::ADDITIONAL_PROPERTIES | word::PROPERTY_NAMES | word::PATTERN_PROPERTIES => site.value,
            _ => site.rule,
        };
        let keys = self.keys(keyed);
        self.all(keys, site, Self::key)
    }

    /// Applies the keyword to one key: the object's own, or one that the rule names.
    fn key(&mut self, site: &Site, key: Ref, _: u32) -> Verdict {
        let host = self.host;
        let &Site { schema, keyword, rule, value: object } = site;
        // For the loops over patterns, which need the key and not the schema.
        let keyed = Site { schema: key, ..*site };
        match keyword {
            word::PROPERTY_NAMES => {
                let verdict = self.check(rule, key, keyword);
                self.blamed_at(verdict, keyword, key)
            }
            word::PATTERN_PROPERTIES => {
                let patterns = self.keys(rule);
                self.all(patterns, &keyed, |this, site, pattern, _| {
                    let applies = this.host.matches(pattern, site.schema);
                    this.member(applies, this.host.get(site.rule, pattern), site, site.schema)
                })
            }
            word::ADDITIONAL_PROPERTIES if host.get(host.get(schema, word::PROPERTIES), key).exists() => Yes,
            word::ADDITIONAL_PROPERTIES => {
                let mut declared = No;
                let patterned = host.get(schema, word::PATTERN_PROPERTIES);
                if patterned.exists() {
                    let patterns = self.keys(patterned);
                    declared =
                        self.any(patterns, &keyed, |this, site, pattern, _| this.host.matches(pattern, site.schema));
                }
                self.member(declared.negated(), rule, site, key)
            }
            word::PROPERTIES => self.member(Yes, host.get(rule, key), site, key),
            _ if !host.get(object, key).exists() => Yes,
            _ => match host.get(rule, key) {
                names if host.kind(names) == word::ARRAY => self.all(names, site, Self::has_member),
                dependency => self.check(dependency, object, keyword),
            },
        }
    }

    fn has_member(&mut self, site: &Site, name: Ref, _: u32) -> Verdict {
        if self.host.kind(name) != word::STRING {
            return Unsure;
        }
        self.blamed_at(self.host.get(site.value, name).exists().into(), site.keyword, name)
    }

    /// Checks a member, if it is there, against a schema that `applies` to it. A top-level string that fails where
    /// an array or object was wanted is parsed for the next round.
    fn member(&mut self, applies: Verdict, schema: Ref, site: &Site, key: Ref) -> Verdict {
        let member = self.host.get(site.value, key);
        if applies == No || !member.exists() {
            return Yes;
        }
        self.wanted_container = false;
        let verdict = self.check_within(schema, member, site.keyword, key, 0);
        if verdict == No && self.wanted_container && site.value == self.input && !self.reparsed.exists() {
            self.reparsed = self.host.parse_member(site.value, key);
        }
        verdict.or(applies.negated())
    }

    fn blamed_at(&self, verdict: Verdict, keyword: Ref, key: Ref) -> Verdict {
        if self.blamed(verdict, keyword) == No {
            self.host.blame_within(key, 0);
        }
        verdict
    }
}
