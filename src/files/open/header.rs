//! Lists the containers in the arrays of a C header.

use std::io::Cursor;

use rustc_hash::FxHashMap;

use super::contents::{Body, Item, shaders_in};
use super::search::Hit;
use super::{Form, Limit, OpenError, OtherKind, Place};
use crate::container::text::{self, Array, Text, Token};
use crate::container::{Holds, ReadError, START_BYTES, declared_size};

/// With what the first array of a known other kind is.
pub fn list(text: &Text) -> Result<(Vec<Item>, Option<OtherKind>), OpenError> {
    let (mut items, mut other_kind, mut total) = (Vec::new(), None, 0);
    let mut line_of = text.line_counter();
    for array in text::arrays(text) {
        total += array.size() as u64;
        Limit::Shader.check(total)?;
        let bytes = array.bytes();
        other_kind = other_kind.or(OtherKind::by_magic(&bytes));
        in_array(&array, &bytes, &mut line_of, &mut items)?;
        Limit::Containers.check(items.len() as u64)?;
    }
    forget_shared_names(&mut items);
    Ok((items, other_kind))
}

fn in_array(
    array: &Array<'_>,
    bytes: &[u8],
    line_of: &mut impl FnMut(usize) -> usize,
    items: &mut Vec<Item>,
) -> Result<(), OpenError> {
    let size = bytes.len() as u64;
    let mut hits = shaders_in(&mut Cursor::new(bytes), size, bytes)?;
    // The four letters alone are a program's magic number.
    if hits.is_empty() && matches!(bytes, [b'D', b'X', b'B', b'C', _, ..]) {
        hits.push(Hit { offset: 0, size, holds: Holds::Damage, is_sound: false });
    }
    let (misfits, mut offset_of, mut offset_of_fault) =
        (array.misfits(), array.locator(), array.locator());
    for hit in hits {
        let (start, container) = (hit.offset as usize, hit.bytes_in(bytes));
        let end = start + container.len();
        let is_short = || {
            container.len() < START_BYTES
                || declared_size(container).is_some_and(|it| it > hit.size)
        };
        let fault = match misfits.get(misfits.partition_point(|&at| at < start)) {
            Some(&at) if at < end => {
                Some((at, "has a number that is too large for the array's other elements"))
            }
            _ if end == bytes.len() && is_short() => Some((
                end - 1,
                "ends the array before its container: it is cut short there, or the next element is no integer",
            )),
            _ => None,
        };
        let (holds, body) = match fault {
            Some((at, cause)) => {
                let cause = format!("line {} {cause}", line_of(offset_of_fault(at)));
                (Holds::Damage, Body::Misspelled(ReadError::new(at.saturating_sub(start), cause)))
            }
            None => (hit.holds, Body::Bytes(container.to_vec())),
        };
        let place = Some(Place::new(offset_of(start) as u64, array.name.map(str::to_owned)));
        items.push(Item { form: Form::Header, place, holds, body });
    }
    Ok(())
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

/// For a text with a listing and no container. `dxc -Fh` disables the listing above its array.
pub fn demand_no_lost_array(text: &Text) -> Result<(), ReadError> {
    let is_of_listing = |(_, token)| matches!(token, Token::Word(b"target" | b"define" | b"dx"));
    if text.contains("#if 0") && !text.tokens().any(is_of_listing) {
        return Err(ReadError::new(
            0,
            "this header has a DXIL listing, but no array that starts with `DXBC`",
        ));
    }
    Ok(())
}
