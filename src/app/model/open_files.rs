//! The open files and folders, which one is on show, and which shaders are linked into a pipeline.

use std::sync::Arc;

use super::{OpenFile, Peer, Setup, Source, Step, Subject};
use crate::app::folder::Folder;
use crate::app::job::Workers;
use crate::document::Entry;
use crate::dxil::Stage;
use crate::files::Choices;
use crate::gpu::Gpu;
use crate::profile::Options;

/// So many files are read before they are shown, to be offered for a link or a diff.
const FILES_READ_AHEAD: usize = 32;

/// A shader by names, which outlast a reload.
#[derive(Clone, PartialEq)]
struct Named {
    source: Source,
    entry: String,
}

impl From<&Peer> for Named {
    fn from(peer: &Peer) -> Self {
        let entry = peer.shader.document.entry_point(&peer.entry).raw_name.clone();
        Self { source: peer.source.clone(), entry }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Folder(usize),
    File(usize),
}

impl Default for Item {
    fn default() -> Self {
        Self::File(0)
    }
}

#[derive(Default)]
pub struct OpenFiles {
    pub folders: Vec<Folder>,
    pub list: Vec<OpenFile>,
    pub current: Item,
    /// The folder last on show.
    table: usize,
    links: Vec<[Named; 2]>,
    /// Two files that were opened together, until both are read.
    pair: Option<[Source; 2]>,
    /// A file that is being edited, and that the user wants to close.
    pub closing: Option<Source>,
}

impl OpenFiles {
    pub fn shown(&self) -> Option<&OpenFile> {
        let Item::File(index) = self.current else { return None };
        self.list.get(index)
    }

    pub fn shown_mut(&mut self) -> Option<&mut OpenFile> {
        let Item::File(index) = self.current else { return None };
        self.list.get_mut(index)
    }

    pub fn folder(&self) -> Option<&Folder> {
        let Item::Folder(index) = self.current else { return None };
        self.folders.get(index)
    }

    pub fn folder_mut(&mut self) -> Option<&mut Folder> {
        let Item::Folder(index) = self.current else { return None };
        self.folders.get_mut(index)
    }

    pub fn reload_those_without_pdb(&mut self) {
        let wants = |it: &&mut OpenFile| {
            !it.is_hlsl() && it.shader().done().is_some_and(|it| it.document.wants_pdb())
        };
        self.list.iter_mut().filter(wants).for_each(OpenFile::reload);
    }

    pub fn count(&self) -> usize {
        self.folders.len() + self.list.len()
    }

    /// In the side bar, folders come first.
    pub fn item(&self, place: usize) -> Item {
        place.checked_sub(self.folders.len()).map_or(Item::Folder(place), Item::File)
    }

    fn place(&self, item: Item) -> usize {
        match item {
            Item::Folder(index) => index,
            Item::File(index) => self.folders.len() + index,
        }
    }

    pub fn show(&mut self, item: Item) {
        self.current = item;
        if let Item::Folder(index) = item {
            self.table = index;
        }
    }

    pub fn step(&mut self, by: isize) {
        let place = self.place(self.current) as isize + by;
        self.show(self.item(place.rem_euclid(self.count().max(1) as isize) as usize));
    }

    pub fn show_table(&mut self) {
        if let Some(last) = self.folders.len().checked_sub(1) {
            self.show(Item::Folder(self.table.min(last)));
        }
    }

    fn find(&self, source: &Source) -> Option<&OpenFile> {
        self.list.iter().find(|file| file.source == *source)
    }

    /// Adds the files and shows the first. One that is open already is read again.
    pub fn open(&mut self, sources: Vec<Source>, options: &Options, choices: &Choices) {
        if let [first, second] = &sources[..] {
            self.pair = Some([first.clone(), second.clone()]);
        }
        let (mut first, known) = (None, self.list.len());
        for source in sources {
            if let Some(index) = self.list[..known].iter().position(|file| file.source == source) {
                let file = &mut self.list[index];
                file.reload();
                if let Some(name) = &choices.entry
                    && file.entry().is_none_or(|entry| entry.name() != name)
                {
                    file.choose_entry(name.clone());
                }
                first.get_or_insert(index);
            } else {
                first.get_or_insert(self.list.len());
                self.list.push(OpenFile::new(source, options, choices));
            }
        }
        self.current = first.map_or(self.current, Item::File);
    }

    /// A file with edits is only noted in [`Self::closing`].
    pub fn close(&mut self, item: Item) {
        let file = if let Item::File(index) = item { self.list.get(index) } else { None };
        match file.filter(|file| file.edits.is_active()) {
            Some(file) => self.closing = Some(file.source.clone()),
            None => self.remove(item),
        }
    }

    /// With its edits.
    pub fn remove(&mut self, item: Item) {
        let (closed, current) = (self.place(item), self.place(self.current));
        match item {
            _ if closed >= self.count() => return,
            Item::Folder(index) => drop(self.folders.remove(index)),
            Item::File(index) => {
                let file = self.list.remove(index);
                self.links.retain(|link| link.iter().all(|stage| stage.source != file.source));
            }
        }
        let is_shifted = closed < current || current == self.count();
        self.show(self.item(current.saturating_sub(is_shifted.into())));
    }

    /// Only reading a path tells that it is a folder, or a file with several containers.
    fn move_to_tables(&mut self) {
        while let Some(index) = self.list.iter().position(OpenFile::holds_many) {
            let path = self.list[index].source.path().map(ToOwned::to_owned).unwrap_or_default();
            let was_shown = self.current == Item::File(index);
            self.close(Item::File(index));
            let known = self.folders.iter().position(|folder| folder.path == path);
            let table = known.unwrap_or(self.folders.len());
            match self.folders.get_mut(table) {
                Some(folder) => folder.refresh(),
                None => self.folders.push(Folder::new(path)),
            }
            if was_shown {
                self.show(Item::Folder(table));
            }
        }
    }

    /// Starts whatever is still to be read or translated.
    pub fn update(&mut self, workers: &Workers, gpu: &Arc<Gpu>, setup: &Setup) {
        let is_running = |file: &OpenFile| matches!(file.shader(), Step::Running);
        let mut is_busy = self.shown().is_some_and(is_running);
        for (index, file) in self.list.iter_mut().enumerate() {
            let is_paired = self.pair.as_ref().is_some_and(|pair| pair.contains(&file.source));
            let is_ahead = index < FILES_READ_AHEAD && !is_busy;
            if Item::File(index) == self.current || is_paired || is_ahead || !is_running(file) {
                file.update(workers, setup);
                is_busy |= is_running(file);
            }
        }
        self.move_to_tables();
        self.link_pair();
        let (partner, options) = (self.partner(), self.options(setup));
        if let Some(file) = self.shown_mut()
            && let (Step::Done(shader), Some(entry)) = (file.shader(), file.entry())
        {
            let subject = Subject::new(shader, entry, options, partner.as_ref());
            file.build.update(workers, gpu, &subject);
        }
    }

    fn link_pair(&mut self) {
        let Some(pair) = self.pair.take() else { return };
        let files = pair.each_ref().map(|source| self.find(source));
        if files.iter().flatten().any(|file| matches!(file.shader(), Step::Running)) {
            self.pair = Some(pair);
        } else if let [Some(first), Some(second)] = files.map(|file| file?.peer())
            && other_stage(&first.entry) == Some(second.entry.stage())
        {
            self.join([&first, &second].map(Named::from));
        }
    }

    fn join(&mut self, link: [Named; 2]) {
        self.links.retain(|known| !known.iter().any(|stage| link.contains(stage)));
        self.links.push(link);
    }

    /// Links the shader on show with another, or with none.
    pub fn link(&mut self, partner: Option<&Peer>) {
        let Some(own) = self.shown().and_then(OpenFile::peer) else { return };
        let own = Named::from(&own);
        match partner {
            Some(partner) => self.join([own, partner.into()]),
            None => self.links.retain(|link| !link.contains(&own)),
        }
    }

    /// The stage that the shader on show is linked with.
    pub fn partner(&self) -> Option<Peer> {
        let own = self.shown().filter(|_| !self.links.is_empty())?.peer()?;
        let named = Named::from(&own);
        let link = self.links.iter().find(|link| link.contains(&named))?;
        let other = link.iter().find(|&stage| *stage != named)?;
        let peer = self.find(&other.source)?.peer()?;
        let entry = peer.shader.document.entry(&other.entry)?.clone();
        (other_stage(&own.entry) == Some(entry.stage())).then_some(Peer { entry, ..peer })
    }

    /// The shaders that the one on show can be linked with.
    pub fn candidates(&self) -> impl Iterator<Item = Peer> {
        let wanted = self.shown().and_then(OpenFile::entry).and_then(other_stage);
        self.peers().flat_map(move |peer| {
            let entries = peer.shader.document.entries().iter();
            let fitting = entries.filter(|entry| Some(entry.stage()) == wanted);
            fitting.map(|it| Peer { entry: it.clone(), ..peer.clone() }).collect::<Vec<_>>()
        })
    }

    /// The chosen entry point of each file that has been read.
    pub fn peers(&self) -> impl Iterator<Item = Peer> {
        self.list.iter().filter_map(OpenFile::peer)
    }

    /// With what the user said of the resources on show. Linked stages share registers.
    pub fn options(&self, setup: &Setup) -> Options {
        let layer = self.shown().and_then(OpenFile::layer);
        let base = &setup.options(layer.unwrap_or(&setup.projects.flags));
        let Some(file) = self.shown() else { return base.clone() };
        let mut overrides = self.partner().map(|it| it.overrides).unwrap_or_default();
        overrides.bound.extend(&file.overrides.bound);
        overrides.formats.extend(&file.overrides.formats);
        overrides.bounds_by_name.extend(file.overrides.bounds_by_name.clone());
        overrides.formats_by_name.extend(file.overrides.formats_by_name.clone());
        overrides.applied_to(base)
    }
}

pub fn other_stage(entry: &Entry) -> Option<Stage> {
    match entry.stage() {
        Stage::Vertex => Some(Stage::Pixel),
        Stage::Pixel => Some(Stage::Vertex),
        _ => None,
    }
}
