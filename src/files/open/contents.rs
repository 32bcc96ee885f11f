//! Tells what a file is by its content, and lists the containers in it.

use std::io::{Cursor, Read, Seek};

use rustc_hash::FxHashMap;

use super::search::{Hit, contents, read_at, search};
use super::{Form, Limit, OpenError, OtherKind, Place, hlsl};
use crate::container::text::{self, Text};
use crate::container::{Holds, bare_bitcode, container_in_pdb, declared_size, is_pdb};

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
}

impl Item {
    fn whole(form: Form, bytes: Vec<u8>) -> Self {
        let holds = if form == Form::Bitcode { Holds::Dxil } else { contents(&bytes) };
        Self { form, place: None, holds, body: Body::Bytes(bytes) }
    }

    pub fn embedded(Hit { offset, size, holds }: Hit) -> Self {
        let place = Some(Place { offset, array: None });
        Self { form: Form::Embedded, place, holds, body: Body::Range { offset, size } }
    }

    /// What it is, if that is no shader and no root signature.
    pub fn other_kind(&self) -> Option<OtherKind> {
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
    let head = read_at(file, 0, HEAD_BYTES)?;
    if let Some(kind) = OtherKind::by_magic(&head) {
        return Err(kind.into());
    }
    Limit::File.check(length)?;
    if is_pdb(&head) {
        let container = container_in_pdb(&read_whole(file, length, Limit::Shader)?);
        return Ok(vec![Item::whole(Form::Pdb, container?.ok_or(OtherKind::PdbWithoutCode)?)]);
    }
    if bare_bitcode(&head).is_some() {
        return Ok(vec![Item::whole(Form::Bitcode, read_whole(file, length, Limit::Shader)?)]);
    }
    let starts_as_container = head.starts_with(b"DXBC");
    let hits = match declared_size(&head) {
        Some(size) if size == length => Vec::new(),
        _ => search(file, length)?,
    };
    if starts_as_container && hits.iter().all(|hit| hit.offset == 0) {
        let size = hits.first().map_or(length, |hit| hit.size);
        return Ok(vec![Item::whole(Form::Container, read_whole(file, size, Limit::Shader)?)]);
    }
    if !hits.is_empty() {
        if !starts_as_container && hits.iter().all(|hit| hit.holds == Holds::Damage) {
            return Err(OtherKind::Fragments.into());
        }
        return Ok(hits.into_iter().map(Item::embedded).collect());
    }
    if !Text::starts(&head) {
        return Err(OtherKind::of_binary(&head).into());
    }
    in_text(Text::new(read_whole(file, length, Limit::Text)?), is_named_hlsl)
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
    let (items, other_kind) = in_header(&text)?;
    if !items.is_empty() {
        Ok(items)
    } else if let Some(kind) = other_kind {
        Err(kind.into())
    } else if OtherKind::is_llvm_text(&text) {
        Err(OtherKind::LlvmText.into())
    } else if is_named_hlsl || hlsl::is_source(&text) {
        let body = Body::Source(text);
        Ok(vec![Item { form: Form::Hlsl, place: None, holds: Holds::Dxil, body }])
    } else {
        Err(OtherKind::Unknown.into())
    }
}

/// The containers in a header's arrays, and what the first array of a known other kind is.
fn in_header(text: &Text) -> Result<(Vec<Item>, Option<OtherKind>), OpenError> {
    let (mut items, mut other_kind, mut total) = (Vec::new(), None, 0);
    for array in text::arrays(text) {
        total += array.size() as u64;
        Limit::Shader.check(total)?;
        let bytes = array.bytes();
        if let Some(kind) = OtherKind::by_magic(&bytes) {
            other_kind = other_kind.or(Some(kind));
            continue;
        }
        let whole = |holds| vec![Hit { offset: 0, size: bytes.len() as u64, holds }];
        let hits = match search(&mut Cursor::new(&bytes), bytes.len() as u64)? {
            _ if bare_bitcode(&bytes).is_some() => whole(Holds::Dxil),
            hits if hits.is_empty() && bytes.starts_with(b"DXBC") => whole(Holds::Damage),
            hits => hits,
        };
        let mut offset_of = array.locator();
        for hit in hits {
            let offset = offset_of(hit.offset as usize) as u64;
            let place = Some(Place { offset, array: array.name.map(str::to_owned) });
            let body = Body::Bytes(hit.bytes_in(&bytes).to_vec());
            items.push(Item { form: Form::Header, place, holds: hit.holds, body });
        }
        Limit::Containers.check(items.len() as u64)?;
    }
    forget_shared_names(&mut items);
    Ok((items, other_kind))
}

fn forget_shared_names(items: &mut [Item]) {
    let mut uses = FxHashMap::<_, usize>::default();
    for place in items.iter().filter_map(|item| item.place.as_ref()) {
        *uses.entry(place.array.clone()).or_default() += 1;
    }
    for place in items.iter_mut().filter_map(|item| item.place.as_mut()) {
        if uses[&place.array] > 1 {
            place.array = None;
        }
    }
}
