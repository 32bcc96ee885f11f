//! What DXC's validator passes is read, however odd.

use super::{Document, root};
use crate::bitcode::{InstKind, Ordering};
use crate::{Code, Options, Status};

#[test]
fn an_unknown_memory_ordering_is_the_strongest() {
    let mut bytes = std::fs::read(root().join("fixtures/reader/atomic-ordering.dxil")).unwrap();
    let atomic_and_end = |bytes: &[u8]| {
        let document = Document::from_bytes(bytes).unwrap();
        let bodies = document.module().functions.iter().flat_map(|function| &function.body);
        let mut pairs = bodies.flat_map(|body| body.insts.windows(2));
        let found = pairs.find_map(|pair| match pair[0].kind {
            InstKind::AtomicRmw { access, .. } => Some((access.ordering, pair[1].bit as usize)),
            _ => None,
        });
        found.unwrap()
    };
    // The record ends with the ordering and the scope, six bits each.
    let ordering = atomic_and_end(&bytes).1 - 12;
    let bitcode = bytes.windows(4).rposition(|it| it == b"BC\xc0\xde").unwrap();
    let byte = bitcode + ordering / 8;
    assert_eq!(u16::from_le_bytes([bytes[byte], bytes[byte + 1]]) >> (ordering % 8) & 63, 6);
    bytes[byte] |= 1 << (ordering % 8);
    assert_eq!(atomic_and_end(&bytes).0, Ordering::SequentiallyConsistent);
}

#[test]
fn a_sampler_from_the_heap_of_views_is_a_warning() {
    let path = root().join("fixtures/operations/sampler-from-resource-heap.dxil");
    let document = Document::from_bytes(std::fs::read(path).unwrap()).unwrap();
    let translation = document.translate(&document.entries()[0], &Options::default());
    assert_eq!(translation.status(), Status::Ok);
    assert!(translation.findings().iter().any(|finding| finding.code == Code::WrongHeap));
}
