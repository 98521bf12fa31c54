//! The keywords that look inside an array.

use super::Checker;
use crate::Verdict::{Unsure, Yes};
use crate::{Host, Ref, Verdict, word};

impl<H: Host> Checker<'_, H> {
    pub(super) fn array_keyword(&mut self, keyword: Ref, rule: Ref, schema: Ref, array: Ref) -> Verdict {
        let host = self.host;
        let form = host.kind(rule);
        let verdict = match keyword {
            word::ITEMS | word::PREFIX_ITEMS => return self.items(keyword, rule, schema, array),
            word::CONTAINS => {
                let least = self.contains_limit(schema, word::MIN_CONTAINS, 1.0);
                let most = self.contains_limit(schema, word::MAX_CONTAINS, f64::INFINITY);
                self.count(array, least, most, &mut |this, item, _| this.check(rule, item, keyword))
            }
            word::UNIQUE_ITEMS if form == word::BOOLEAN && host.number(rule) == 0.0 => Yes,
            word::UNIQUE_ITEMS if form == word::BOOLEAN => self.all(array, &mut |this, item, index| {
                let mut repeated = Verdict::No;
                for earlier in 0..index {
                    this.fuel -= 1;
                    repeated = repeated.or(this.equal(item, host.item(array, earlier)));
                }
                repeated.negated()
            }),
            _ => Unsure,
        };
        self.blamed(verdict, keyword)
    }

    /// An array under `items` is draft-07's tuple. It means nothing else in 2020-12, so it is read
    /// as one there too: schemas often leave out `$schema`.
    fn items(&mut self, keyword: Ref, rule: Ref, schema: Ref, array: Ref) -> Verdict {
        let host = self.host;
        let (tuple, rest_keyword) = if host.kind(rule) == word::ARRAY {
            (rule, if keyword == word::ITEMS { word::ADDITIONAL_ITEMS } else { Ref::NONE })
        } else if keyword == word::PREFIX_ITEMS {
            return Unsure;
        } else if self.is_draft7() {
            (Ref::NONE, keyword)
        } else {
            (host.get(schema, word::PREFIX_ITEMS), keyword)
        };
        let fixed = if host.kind(tuple) == word::ARRAY { host.size(tuple) } else { 0 };
        let rest = if rest_keyword.exists() { host.get(schema, rest_keyword) } else { Ref::NONE };
        self.all(array, &mut |this, item, index| {
            if index < fixed && tuple == rule {
                this.check_within(host.item(tuple, index), item, keyword, Ref::NONE, index)
            } else if index >= fixed && rest.exists() {
                this.check_within(rest, item, rest_keyword, Ref::NONE, index)
            } else {
                Yes
            }
        })
    }

    /// A limit that is no number comes back as NaN, which no count can be certain to meet.
    fn contains_limit(&self, schema: Ref, keyword: Ref, default: f64) -> f64 {
        let limit = self.host.get(schema, keyword);
        if self.is_draft7() || !limit.exists() {
            default
        } else if self.host.kind(limit) == word::NUMBER {
            self.host.number(limit)
        } else {
            f64::NAN
        }
    }
}
