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
use super::model::{Preset, Setup};
use crate::files::Row;
use listing::{Listing, Order};
use scan::{Gathered, Scan};

/// How often the table takes in new rows.
const LISTING_INTERVAL: Duration = Duration::from_millis(150);

pub struct Folder {
    pub path: PathBuf,
    scan: Option<Scan>,
    wants_refresh: bool,
    /// The results of the scan before, which stay on show until a refresh ends.
    previous: Option<Arc<Gathered>>,
    order: Order,
    listing: Listing,
    listing_task: Option<Task<Listing>>,
    listed_at: Instant,
    selected: Option<Arc<Row>>,
    wants_focus: bool,
    /// In place of the verdicts.
    shows_cost: bool,
    /// The table's, in points.
    scroll: f32,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            scan: None,
            wants_refresh: false,
            previous: None,
            order: Order::default(),
            listing: Listing::default(),
            listing_task: None,
            listed_at: Instant::now(),
            selected: None,
            wants_focus: false,
            shows_cost: false,
            scroll: 0.0,
        }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).display().to_string()
    }

    pub fn shader_count(&self) -> usize {
        self.listing.total
    }

    /// Scans again, with the options of that time. Search, order and selection stay.
    pub fn refresh(&mut self) {
        self.wants_refresh = true;
    }

    pub fn focus_search(&mut self) {
        self.wants_focus = true;
    }

    /// Starts the scan, and has the rows sorted again when they or the order have changed.
    pub fn update(&mut self, workers: &Workers, setup: &Setup) {
        if std::mem::take(&mut self.wants_refresh)
            && let Some(ended) = self.scan.take().filter(|scan| !scan.is_running())
        {
            self.previous = Some(ended.gathered());
        }
        let scan = self.scan.get_or_insert_with(|| Scan::start(workers, &self.path, setup.clone()));
        scan.update();
        if let Some(previous) = self.previous.take_if(|_| !scan.is_running()) {
            workers.discard(previous);
        }
        match Task::take_finished(&mut self.listing_task) {
            Some(Ok(listing)) => {
                if !listing.source.ptr_eq(&self.listing.source) {
                    self.selected = self.selected.take().and_then(|row| listing.counterpart(&row));
                }
                workers.discard(std::mem::replace(&mut self.listing, listing));
            }
            Some(Err(crash)) => scan.error = Some(crash.to_string()),
            None => {}
        }
        let gathered = self.previous.clone().unwrap_or_else(|| scan.gathered());
        let is_due = !scan.is_running() || self.listed_at.elapsed() >= LISTING_INTERVAL;
        let is_wanted = self.listing.order != self.order || is_due && self.listing.lags(&gathered);
        if is_wanted && self.listing_task.is_none() && scan.error.is_none() {
            let (order, presets) = (self.order.clone(), scan.presets.clone());
            self.listing_task =
                Some(workers.spawn(move || Listing::new(&gathered, &presets, order)));
            self.listed_at = Instant::now();
        }
    }

    fn presets(&self) -> &[Preset] {
        self.scan.as_ref().map_or(&[], |scan| &scan.presets)
    }
}
