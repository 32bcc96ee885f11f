//! Tells what a file is by its content, and lists the containers in it.

use std::io::{Read, Seek};

use super::origin::Rank;
use super::search::{Hit, contents, read_at, search};
use super::{Form, Limit, OpenError, OtherKind, Place, header, hlsl, zip};
use crate::container::text::Text;
use crate::container::{Holds, ReadError, bare_bitcode, container_in_pdb, declared_size, is_pdb};

const HEAD_BYTES: u64 = 4096;

/// A container, or the source of one, that has not been parsed yet.
pub struct Item {
    pub form: Form,
    pub place: Option<Place>,
    pub holds: Holds,
    pub body: Body,
}

pub enum Body {
    Bytes(Vec<u8>),
    /// Left in the file until it is wanted.
    Range {
        offset: u64,
        size: u64,
    },
    Source(Text),
    /// A header does not spell it in full.
    Misspelled(ReadError),
    /// What a file holds beside its containers.
    Other(OtherKind),
}

impl Item {
    fn whole(form: Form, bytes: Vec<u8>) -> Self {
        let holds = if form == Form::Bitcode { Holds::Dxil } else { contents(&bytes) };
        Self { form, place: None, holds, body: Body::Bytes(bytes) }
    }

    pub fn embedded(Hit { offset, size, holds, .. }: Hit) -> Self {
        let place = Some(Place::new(offset, None));
        Self { form: Form::Embedded, place, holds, body: Body::Range { offset, size } }
    }

    fn other(kind: OtherKind) -> Self {
        Self { form: Form::Embedded, place: None, holds: Holds::NoCode, body: Body::Other(kind) }
    }

    /// What it is, if that is no shader and no root signature.
    pub fn other_kind(&self) -> Option<OtherKind> {
        if let Body::Other(kind) = self.body {
            return Some(kind);
        }
        match self.holds {
            Holds::ShaderModel5 => Some(OtherKind::ShaderModel5),
            Holds::NoCode if self.form == Form::Pdb => Some(OtherKind::PdbWithoutCode),
            Holds::NoCode => Some(OtherKind::NoCode),
            Holds::Dxil | Holds::RootSignature | Holds::Damage => None,
        }
    }
}

/// At least one item. `is_named_hlsl` only settles what the content leaves open.
pub fn list(
    file: &mut (impl Read + Seek),
    length: u64,
    is_named_hlsl: bool,
) -> Result<Vec<Item>, OpenError> {
    let mut items = unnumbered(file, length, is_named_hlsl)?;
    let shaders = items.iter().filter(|it| matches!(it.holds, Holds::Dxil | Holds::Damage)).count();
    for (index, place) in (0..).zip(items.iter_mut().filter_map(|item| item.place.as_mut())) {
        place.rank = Some(Rank { index, is_alone: shaders == 1 });
    }
    Ok(items)
}

fn unnumbered(
    file: &mut (impl Read + Seek),
    length: u64,
    is_named_hlsl: bool,
) -> Result<Vec<Item>, OpenError> {
    let head = read_at(file, 0, HEAD_BYTES)?;
    let first_kind = OtherKind::by_magic(&head);
    Limit::File.check(length).map_err(|limit| first_kind.map_or(limit, Into::into))?;
    if is_pdb(&head) {
        let container = container_in_pdb(&read_whole(file, length, Limit::Shader)?);
        return Ok(vec![Item::whole(Form::Pdb, container?.ok_or(OtherKind::PdbWithoutCode)?)]);
    }
    let starts_as_container = head.starts_with(b"DXBC");
    let hits = match declared_size(&head) {
        Some(size) if size == length => Vec::new(),
        _ => shaders_in(file, length, &head)?,
    };
    if starts_as_container && hits.iter().all(|hit| hit.offset == 0) {
        let size = hits.first().map_or(length, |hit| hit.size);
        return Ok(vec![Item::whole(Form::Container, read_whole(file, size, Limit::Shader)?)]);
    }
    if matches!(hits[..], [Hit { offset: 0, .. }]) {
        return Ok(vec![Item::whole(Form::Bitcode, read_whole(file, length, Limit::Shader)?)]);
    }
    if starts_as_container || hits.iter().any(|hit| hit.holds != Holds::Damage) {
        let rest = match OtherKind::of_binary(&head) {
            OtherKind::ZIP if !zip::is_all_stored(file)? => Some(OtherKind::ZIP),
            _ => first_kind,
        };
        return Ok(hits.into_iter().map(Item::embedded).chain(rest.map(Item::other)).collect());
    }
    if let Some(kind) = first_kind.or((!hits.is_empty()).then_some(OtherKind::Fragments)) {
        return Err(kind.into());
    }
    if !Text::starts(&head) {
        return Err(OtherKind::of_binary(&head).into());
    }
    in_text(Text::new(read_whole(file, length, Limit::Text)?), is_named_hlsl)
}

/// The containers in a file or an array, after the raw bitcode that it may start with.
pub fn shaders_in(
    file: &mut (impl Read + Seek),
    length: u64,
    head: &[u8],
) -> Result<Vec<Hit>, OpenError> {
    let mut hits = search(file, length)?;
    match OtherKind::by_magic(head) {
        // A compressor keeps scraps of its input as they are.
        Some(OtherKind::Compressed(_)) => hits.retain(|hit| hit.is_sound),
        None if bare_bitcode(head).is_some() => {
            let size = hits.first().map_or(length, |next| next.offset);
            hits.insert(0, Hit { offset: 0, size, holds: Holds::Dxil, is_sound: true });
        }
        _ => {}
    }
    Ok(hits)
}

fn read_whole(
    file: &mut (impl Read + Seek),
    size: u64,
    limit: Limit,
) -> Result<Vec<u8>, OpenError> {
    limit.check(size)?;
    Ok(read_at(file, 0, size)?)
}

fn in_text(text: Text, is_named_hlsl: bool) -> Result<Vec<Item>, OpenError> {
    let (items, other_kind) = header::list(&text)?;
    let has_listing = || OtherKind::is_llvm_text(&text);
    if !items.is_empty() {
        Ok(items)
    } else if !has_listing() && (is_named_hlsl || hlsl::is_source(&text)) {
        // Its tables may start like any kind of file.
        let body = Body::Source(text);
        Ok(vec![Item { form: Form::Hlsl, place: None, holds: Holds::Dxil, body }])
    } else if let Some(kind) = other_kind {
        Err(kind.into())
    } else if has_listing() {
        header::demand_no_lost_array(&text)?;
        Err(OtherKind::LlvmText.into())
    } else {
        Err(OtherKind::Text.into())
    }
}
