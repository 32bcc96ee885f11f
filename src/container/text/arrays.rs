//! Finds the arrays of integers in a C header.
//!
//! Any long list of integers counts, with or without a declaration, and its values give its
//! element size: type names are too often an engine's own.

use super::Text;
use super::declaration::Declaration;
use super::elements::Elements;

/// The smallest container is 32 bytes, in elements of at most 8.
const MIN_ELEMENTS: usize = 4;
/// A shorter string is a program's own, such as a magic number.
const MIN_STRING_BYTES: usize = 32;
/// Up to one element in so many may be too wide by mistake.
const ELEMENTS_PER_MISFIT: usize = 16;

#[derive(Clone)]
pub struct Array<'a> {
    pub name: Option<&'a str>,
    text: &'a Text,
    elements: Elements<'a>,
    count: usize,
    element_bytes: usize,
    has_misfits: bool,
}

/// How many elements need each number of bytes.
type Widths = [usize; 9];

impl Array<'_> {
    pub fn size(&self) -> usize {
        self.count * self.element_bytes
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size());
        for (_, value) in self.elements.clone() {
            bytes.extend_from_slice(&value.to_le_bytes()[..self.element_bytes]);
        }
        bytes
    }

    /// The bytes of the array at which an element is too wide for it, in rising order.
    pub fn misfits(&self) -> Vec<usize> {
        if !self.has_misfits {
            return Vec::new();
        }
        let elements = self.elements.clone().enumerate();
        let misfits = elements.filter(|&(_, (_, value))| bytes_to_hold(value) > self.element_bytes);
        misfits.map(|(index, _)| index * self.element_bytes).collect()
    }

    /// A few values out of range are damage, if the others spell a container without them.
    fn narrowed(self, widths: &Widths) -> Self {
        let mut narrower = [1, 2, 4].into_iter().filter(|&bytes| bytes < self.element_bytes);
        let narrowed = narrower.find_map(|element_bytes| {
            let misfits: usize = widths[element_bytes + 1..].iter().sum();
            let array = Self { element_bytes, has_misfits: true, ..self.clone() };
            let is_container = || memchr::memmem::find(&array.bytes(), b"DXBC").is_some();
            (misfits <= self.count / ELEMENTS_PER_MISFIT && is_container()).then_some(array)
        });
        narrowed.unwrap_or(self)
    }

    /// Tells where in the file a byte of the array is spelled. Ask in rising order.
    pub fn locator(&self) -> impl FnMut(usize) -> usize {
        let mut elements = self.elements.clone().enumerate().peekable();
        move |byte| {
            while elements.next_if(|&(index, _)| index < byte / self.element_bytes).is_some() {}
            elements.peek().map_or(0, |&(_, (position, _))| self.text.file_offset(position))
        }
    }
}

pub fn arrays(text: &Text) -> impl Iterator<Item = Array<'_>> {
    let (mut tokens, mut declaration) = (text.tokens(), Declaration::default());
    std::iter::from_fn(move || {
        loop {
            let elements = Elements::new(tokens.clone());
            let (mut rest, mut count, mut element_bytes) = (elements.clone(), 0, 1);
            let mut widths = Widths::default();
            for (_, value) in rest.by_ref() {
                let width = bytes_to_hold(value);
                widths[width] += 1;
                count += 1;
                element_bytes = element_bytes.max(width);
            }
            if count == 0 {
                declaration.see(tokens.next()?.1);
                continue;
            }
            let least = if rest.is_in_string() { MIN_STRING_BYTES } else { MIN_ELEMENTS };
            tokens = rest.tokens;
            if count >= least {
                let name = std::mem::take(&mut declaration).name();
                let array =
                    Array { name, text, elements, count, element_bytes, has_misfits: false };
                return Some(array.narrowed(&widths));
            }
        }
    })
}

fn bytes_to_hold(value: i128) -> usize {
    let fits = |bytes: &usize| (-1 << (bytes * 8 - 1)..1 << (bytes * 8)).contains(&value);
    [1, 2, 4].into_iter().find(fits).unwrap_or(8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(source: &str) -> Vec<(String, Vec<u8>)> {
        let text = Text::new(source.into());
        arrays(&text).map(|it| (it.name.unwrap_or("").to_owned(), it.bytes())).collect()
    }

    #[test]
    fn every_spelling_of_an_element_is_read() {
        let source = r"char a[] = {0x44, 88u, 0102, 'C', -1, '\n', '\x7f', 0b11, /* 9, */ 1'0,};";
        assert_eq!(found(source), [("a".to_owned(), b"DXBC\xff\n\x7f\x03\n".to_vec())]);
        let words = found("DWORD w[4] ALIGN(4) = {0x43425844UL, 0, -2, 1};");
        assert_eq!(words, [("w".to_owned(), b"DXBC\0\0\0\0\xfe\xff\xff\xff\x01\0\0\0".to_vec())]);
    }

    #[test]
    fn each_kind_of_declaration_gives_its_name() {
        let source = "#include <array>\n[[maybe_unused]] const BYTE a[SIZE] = {1,2,3,4};\n\
            constexpr std::array<uint8_t, 4> b{{1,2,3,4}};\n#define C 1,2,\\\n3,4\n;1,2,3,4";
        let names: Vec<_> = found(source).into_iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["a", "b", "C", ""]);
    }

    #[test]
    fn casts_and_wrappers_are_skipped() {
        let source = "T a[] = {(char)1, (unsigned char)-2, std::byte{3}, static_cast<std::byte>(4), (byte)(5), B(6)};";
        assert_eq!(found(source), [("a".to_owned(), vec![1, 254, 3, 4, 5, 6])]);
    }

    #[test]
    fn strings_of_data_are_joined() {
        let source =
            format!(r#"char a[] = "D\x58\102C\0\n" "" "\"\\{}"; f("DXBC\0");"#, "z".repeat(30));
        assert_eq!(
            found(&source),
            [("a".to_owned(), [&b"DXBC\0\n\"\\"[..], &[b'z'; 30]].concat())]
        );
    }

    #[test]
    fn a_type_is_no_name() {
        let source = "const A: &[u8] = &[1,2,3,4]; pub static B: [u8; 4] = [1,2,3,4];\
            static byte[] c = new byte[] {1,2,3,4}; static std::vector<char> d = {1,2,3,4};\
            public: BYTE e[] PROGMEM = {1,2,3,4};";
        let names: Vec<_> = found(source).into_iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["A", "B", "c", "d", "e"]);
    }

    #[test]
    fn disabled_text_is_no_array() {
        let source = "#if 0\r/* it's {1,2,3,4}\r#ifdef X\r#else\r#endif\r5,6,7,8\r#endif\r\
            // 1,2,3,4\rchar *s = \"1,2,3,4\"; int kept[] = {4,3,2,1};";
        assert_eq!(found(source), [("kept".to_owned(), vec![4, 3, 2, 1])]);
    }
}
