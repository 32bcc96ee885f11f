//! The open files, which one is on show, and which shaders are linked into a pipeline.

use std::sync::Arc;

use super::{OpenFile, Peer, Source, Step, Subject};
use crate::app::job::Workers;
use crate::document::Entry;
use crate::dxil::Stage;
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

#[derive(Default)]
pub struct OpenFiles {
    pub list: Vec<OpenFile>,
    pub current: usize,
    links: Vec<[Named; 2]>,
    /// Two files that were opened together, until both are read.
    pair: Option<[Source; 2]>,
}

impl OpenFiles {
    pub fn shown(&self) -> Option<&OpenFile> {
        self.list.get(self.current)
    }

    pub fn shown_mut(&mut self) -> Option<&mut OpenFile> {
        self.list.get_mut(self.current)
    }

    fn find(&self, source: &Source) -> Option<&OpenFile> {
        self.list.iter().find(|file| file.source == *source)
    }

    /// Adds the files and shows the first. One that is open already is read again.
    pub fn open(&mut self, sources: Vec<Source>, options: &Options, entry: Option<&str>) {
        if let [first, second] = &sources[..] {
            self.pair = Some([first.clone(), second.clone()]);
        }
        let mut first = None;
        for source in sources {
            if let Some(index) = self.list.iter().position(|file| file.source == source) {
                self.list[index].reload();
                first.get_or_insert(index);
            } else {
                first.get_or_insert(self.list.len());
                self.list.push(OpenFile::new(source, options, entry.map(str::to_owned)));
            }
        }
        self.current = first.unwrap_or(self.current);
    }

    pub fn close(&mut self, index: usize) {
        let closed = self.list.remove(index);
        self.links.retain(|link| link.iter().all(|stage| stage.source != closed.source));
        if index < self.current || self.current == self.list.len() {
            self.current = self.current.saturating_sub(1);
        }
    }

    /// Starts whatever is still to be read or translated.
    pub fn update(&mut self, workers: &Workers, gpu: &Arc<Gpu>, options: &Options) {
        let is_running = |file: &OpenFile| matches!(file.shader(), Step::Running);
        let mut is_busy = self.shown().is_some_and(is_running);
        for (index, file) in self.list.iter_mut().enumerate() {
            let is_paired = self.pair.as_ref().is_some_and(|pair| pair.contains(&file.source));
            let is_ahead = index < FILES_READ_AHEAD && !is_busy;
            if index == self.current || is_paired || is_ahead || !is_running(file) {
                file.read(workers);
                is_busy |= is_running(file);
            }
        }
        self.link_pair();
        let (partner, options) = (self.partner(), self.options(options));
        if let Some(file) = self.list.get_mut(self.current)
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

    /// `base` with what the user said of the resources on show. Linked stages share registers.
    pub fn options(&self, base: &Options) -> Options {
        let Some(file) = self.shown() else { return base.clone() };
        let mut overrides = self.partner().map(|it| it.overrides).unwrap_or_default();
        overrides.bound.extend(&file.overrides.bound);
        overrides.formats.extend(&file.overrides.formats);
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
