//! Adds the records of a part of a run to those of the whole.

use super::{Access, Records, SiteId, grown};

/// What the whole calls each site of a part.
pub struct Sites(Vec<SiteId>);

impl Sites {
    pub fn of(&self, site: SiteId) -> SiteId {
        self.0[site.0 as usize]
    }
}

impl Records {
    pub fn of_a_part() -> Self {
        Self { is_part: true, ..Self::default() }
    }

    pub fn has_views(&self) -> bool {
        !self.views.is_empty()
    }

    pub fn is_void(&self) -> bool {
        self.is_void
    }

    /// `views` has the place here of each of the part's. `None`, with no access added, if one of
    /// the part's accesses meets an earlier one and either writes.
    pub fn join(&mut self, part: Self, views: &[usize]) -> Option<Sites> {
        let meets = |(shadow, &view)| {
            self.views.get(view).is_some_and(|it: &super::Shadow| it.meets(shadow))
        };
        if part.is_void
            || part.is_full()
            || self.is_full()
            || part.views.iter().zip(views).any(meets)
        {
            return None;
        }
        let sites = Sites(part.sites.iter().map(|&site| self.site_id(site)).collect());
        if !part.views.is_empty() {
            self.budget.take(size_of_val(&part.invocations[..]))?;
            let before = self.invocations.len();
            self.invocations.extend(part.invocations);
            let renumber = |it: Access| Access {
                thread: it.thread.lane(before),
                site: sites.of(it.site),
                ..it
            };
            for (shadow, &view) in part.views.into_iter().zip(views) {
                grown(&mut self.views, view).absorb(shadow, renumber, &mut self.budget);
            }
        }
        Some(sites)
    }
}
