//! A shape as a picture of the screen: lit faces with their edges, lines, or dots.

use std::io::Cursor;

use image::{ImageFormat, ImageResult, Rgb, RgbImage};

use super::Shape;

const SIDE: u32 = 512;
const BACKGROUND: [f64; 3] = [24.0, 26.0, 31.0];
const INK: [f64; 3] = [110.0, 170.0, 255.0];
/// Pixels are tested no more often, so that many large faces cannot take for ever.
const MAX_TESTS: usize = 1 << 28;

/// In pixels, with a depth.
type Point = [f64; 3];

struct Sketch {
    image: RgbImage,
    depths: Vec<f64>,
    tests: usize,
}

impl Shape {
    pub fn to_png(&self) -> ImageResult<Vec<u8>> {
        let mut sketch = Sketch {
            image: RgbImage::from_pixel(SIDE, SIDE, colour(0.0)),
            depths: vec![f64::MAX; (SIDE * SIDE) as usize],
            tests: 0,
        };
        let half = f64::from(SIDE) / 2.0;
        let place = |&index: &usize| {
            let [x, y, z, w] = (*self.positions.get(index)?)?;
            Some([(x / w + 1.0) * half, (1.0 - y / w) * half, z / w * half])
                .filter(|it| w > 0.0 && it.iter().all(|it| it.is_finite()))
        };
        for corners in &self.primitives {
            match corners.iter().map(place).collect::<Option<Vec<_>>>().as_deref() {
                Some(&[a]) => sketch.line(a, a, 2.0),
                Some(&[a, b]) => sketch.line(a, b, 0.7),
                Some(&[a, b, c]) => sketch.triangle([a, b, c]),
                _ => {}
            }
        }
        let mut file = Cursor::new(Vec::new());
        sketch.image.write_to(&mut file, ImageFormat::Png)?;
        Ok(file.into_inner())
    }
}

fn colour(share: f64) -> Rgb<u8> {
    Rgb([0, 1, 2].map(|it| (BACKGROUND[it] + (INK[it] - BACKGROUND[it]) * share) as u8))
}

impl Sketch {
    /// `shade` gives the depth and the share of ink at the pixels near the `corners` that it covers.
    fn fill(&mut self, corners: &[Point], shade: impl Fn([f64; 2]) -> Option<(f64, f64)>) {
        let [columns, rows] = [0, 1].map(|axis| {
            let least = corners.iter().fold(f64::MAX, |least, it| least.min(it[axis]));
            let most = corners.iter().fold(f64::MIN, |most, it| most.max(it[axis]));
            (least - 3.0) as u32..((most + 3.0) as u32).min(SIDE)
        });
        self.tests = self.tests.saturating_add(columns.len() * rows.len());
        if self.tests > MAX_TESTS {
            return;
        }
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let nearest = &mut self.depths[(y * SIDE + x) as usize];
            if let Some((depth, share)) = shade([x, y].map(|it| f64::from(it) + 0.5))
                && depth < *nearest
            {
                *nearest = depth;
                self.image.put_pixel(x, y, colour(share));
            }
        }
    }

    fn line(&mut self, from: Point, to: Point, radius: f64) {
        let [dx, dy, dz] = [0, 1, 2].map(|it| to[it] - from[it]);
        self.fill(&[from, to], |[x, y]| {
            let (x, y) = (x - from[0], y - from[1]);
            let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-9)).clamp(0.0, 1.0);
            ((x - along * dx).hypot(y - along * dy) <= radius)
                .then_some((from[2] + along * dz, 1.0))
        });
    }

    fn triangle(&mut self, corners @ [a, b, c]: [Point; 3]) {
        let [u, v] = [b, c].map(|it| [0, 1, 2].map(|axis| it[axis] - a[axis]));
        let area = u[0] * v[1] - u[1] * v[0];
        let tilt = (u[1] * v[2] - u[2] * v[1]).hypot(u[2] * v[0] - u[0] * v[2]);
        let lit = 0.12 + 0.5 * area.abs() / area.hypot(tilt);
        self.fill(&corners, |[x, y]| {
            let (mut depth, mut margin) = (0.0, f64::MAX);
            for (opposite, from, to) in [(a, b, c), (b, c, a), (c, a, b)] {
                let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
                let weight = (dx * (y - from[1]) - dy * (x - from[0])) / area;
                depth += weight * opposite[2];
                margin = margin.min(weight * area.abs() / dx.hypot(dy));
            }
            (area != 0.0 && margin >= 0.0).then_some((depth, if margin < 0.6 { 1.0 } else { lit }))
        });
    }
}
