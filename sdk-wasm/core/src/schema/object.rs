//! The keywords that look inside an object.

use super::Checker;
use crate::Verdict::{No, Unsure, Yes};
use crate::{Host, Ref, Verdict, word};

impl<H: Host> Checker<'_, H> {
    pub(super) fn object_keyword(&mut self, keyword: Ref, rule: Ref, schema: Ref, object: Ref) -> Verdict {
        let host = self.host;
        let keys = match keyword {
            word::REQUIRED => return self.required(keyword, rule, object),
            word::UNEVALUATED_PROPERTIES => return Unsure,
            word::PATTERN_PROPERTIES | word::ADDITIONAL_PROPERTIES | word::PROPERTY_NAMES => self.keys(object),
            _ => self.keys(rule),
        };
        self.all(keys, &mut |this, key, _| match keyword {
            word::PROPERTY_NAMES => {
                let verdict = this.check(rule, key, keyword);
                this.blamed_at(verdict, keyword, key)
            }
            word::PATTERN_PROPERTIES => {
                let patterns = this.keys(rule);
                this.all(patterns, &mut |this, pattern, _| {
                    this.member(host.matches(pattern, key), host.get(rule, pattern), object, key, keyword)
                })
            }
            word::ADDITIONAL_PROPERTIES => {
                let additional = this.is_declared(schema, key).negated();
                this.member(additional, rule, object, key, keyword)
            }
            _ if !host.get(object, key).exists() => Yes,
            word::PROPERTIES => this.member(Yes, host.get(rule, key), object, key, keyword),
            _ => {
                let dependency = host.get(rule, key);
                if host.kind(dependency) == word::ARRAY {
                    this.required(keyword, dependency, object)
                } else {
                    this.check(dependency, object, keyword)
                }
            }
        })
    }

    fn required(&mut self, keyword: Ref, names: Ref, object: Ref) -> Verdict {
        let host = self.host;
        self.all(names, &mut |this, name, _| {
            if host.kind(name) != word::STRING {
                return Unsure;
            }
            this.blamed_at(host.get(object, name).exists().into(), keyword, name)
        })
    }

    fn is_declared(&mut self, schema: Ref, key: Ref) -> Verdict {
        let host = self.host;
        if host.get(host.get(schema, word::PROPERTIES), key).exists() {
            return Yes;
        }
        let rule = host.get(schema, word::PATTERN_PROPERTIES);
        if !rule.exists() {
            return No;
        }
        let patterns = self.keys(rule);
        self.any(patterns, &mut |_, pattern, _| host.matches(pattern, key))
    }

    /// Checks a member against a schema that `applies` to it. A top-level string that fails where
    /// an array or object was wanted is parsed for the next round.
    fn member(&mut self, applies: Verdict, schema: Ref, object: Ref, key: Ref, via: Ref) -> Verdict {
        if applies == No {
            return Yes;
        }
        self.wanted_container = false;
        let verdict = self.check_within(schema, self.host.get(object, key), via, key, 0);
        if verdict == No && self.wanted_container && object == self.input && !self.reparsed.exists() {
            self.reparsed = self.host.parse_member(object, key);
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
