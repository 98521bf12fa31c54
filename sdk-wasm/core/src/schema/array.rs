//! The keywords that look inside an array.

use super::{Checker, Site};
use crate::Verdict::{Unsure, Yes};
use crate::{Host, Ref, Verdict, word};

impl<H: Host> Checker<'_, H> {
    pub(super) fn array_keyword(&mut self, site: &Site) -> Verdict {
        let &Site { schema, keyword, rule, value: array } = site;
        let form = self.host.kind(rule);
        let verdict = match keyword {
            word::PREFIX_ITEMS if form != word::ARRAY => Unsure,
            word::ITEMS | word::PREFIX_ITEMS => return self.all(array, site, Self::item),
            word::CONTAINS => {
                let least = self.contains_limit(schema, word::MIN_CONTAINS, 1.0);
                let most = self.contains_limit(schema, word::MAX_CONTAINS, f64::INFINITY);
                self.count(array, least, most, site, |this, site, item, _| this.check(site.rule, item, site.keyword))
            }
            word::UNIQUE_ITEMS if form == word::BOOLEAN && self.host.number(rule) == 0.0 => Yes,
            word::UNIQUE_ITEMS if form == word::BOOLEAN => self.all(array, site, |this, site, item, index| {
                let mut repeated = Verdict::No;
                for earlier in 0..index {
                    this.fuel -= 1;
                    repeated = repeated.or(this.equal(item, this.host.item(site.value, earlier)));
                }
                repeated.negated()
            }),
            _ => Unsure,
        };
        self.blamed(verdict, keyword)
    }

    /// Checks an item against the schema that `items` or `prefixItems` has for its place, if any.
    ///
    /// An array under `items` is draft-07's tuple. It means nothing else in 2020-12, so it is read
    /// as one there too: schemas often leave out `$schema`.
    fn item(&mut self, site: &Site, item: Ref, index: u32) -> Verdict {
        let host = self.host;
        let &Site { schema, mut keyword, mut rule, .. } = site;
        let covers = |tuple: Ref| host.kind(tuple) == word::ARRAY && index < host.size(tuple);
        if covers(rule) {
            rule = host.item(rule, index);
        } else if host.kind(rule) == word::ARRAY {
            rule = host.get(schema, word::ADDITIONAL_ITEMS);
            if keyword == word::PREFIX_ITEMS || !rule.exists() {
                return Yes;
            }
            keyword = word::ADDITIONAL_ITEMS;
        } else if !self.is_draft7() && covers(host.get(schema, word::PREFIX_ITEMS)) {
            return Yes;
        }
        self.check_within(rule, item, keyword, Ref::NONE, index)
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
