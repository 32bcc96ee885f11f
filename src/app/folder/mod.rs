//! A folder, or a file with several containers, as a table of shaders.

mod listing;
mod scan;
mod summary;
mod table;
mod view;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job::{Task, Workers};
use super::model::Preset;
use crate::files::Row;
use crate::profile::{Features, Options};
use listing::{Listing, Order};
use scan::Scan;

/// How often the table takes in new rows.
const REFRESH: Duration = Duration::from_millis(150);

pub struct Folder {
    pub path: PathBuf,
    scan: Option<Scan>,
    order: Order,
    listing: Listing,
    listing_task: Option<Task<Listing>>,
    listed_at: Instant,
    selected: Option<Arc<Row>>,
    wants_focus: bool,
    /// The table's, in points.
    scroll: f32,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            scan: None,
            order: Order::default(),
            listing: Listing::default(),
            listing_task: None,
            listed_at: Instant::now(),
            selected: None,
            wants_focus: false,
            scroll: 0.0,
        }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).display().to_string()
    }

    pub fn shader_count(&self) -> usize {
        self.listing.total
    }

    /// Starts over, with the options of that time.
    pub fn reload(&mut self) {
        *self = Self { order: self.order.clone(), ..Self::new(self.path.clone()) };
    }

    pub fn focus_search(&mut self) {
        self.wants_focus = true;
    }

    /// Starts the scan, and has the rows sorted again when they or the order have changed.
    pub fn update(&mut self, workers: &Workers, options: &Options, adapter: Option<Features>) {
        let scan = self.scan.get_or_insert_with(|| {
            // naga would take most of the time, and it only ever finds faults of dxlens.
            let options = &Options { validate: false, ..options.clone() };
            let profile = |preset: Preset| Some((preset, preset.options(options, adapter)?));
            Scan::start(workers, &self.path, Preset::ALL.into_iter().filter_map(profile).collect())
        });
        scan.update();
        match Task::take_finished(&mut self.listing_task) {
            Some(Ok(listing)) => self.listing = listing,
            Some(Err(crash)) => scan.error = Some(crash.to_string()),
            None => {}
        }
        let has_news = self.listing.files_seen != scan.progress().done;
        let is_due = !scan.is_running() || self.listed_at.elapsed() >= REFRESH;
        let is_wanted = self.listing.order != self.order || has_news && is_due;
        if is_wanted && self.listing_task.is_none() && scan.error.is_none() {
            let (gathered, order, presets) =
                (scan.gathered(), self.order.clone(), scan.presets.clone());
            self.listing_task =
                Some(workers.spawn(move || Listing::new(&gathered, &presets, order)));
            self.listed_at = Instant::now();
        }
    }

    fn presets(&self) -> &[Preset] {
        self.scan.as_ref().map_or(&[], |scan| &scan.presets)
    }
}
