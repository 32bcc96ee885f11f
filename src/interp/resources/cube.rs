//! The faces of a cube map, in Direct3D's order: +x, -x, +y, -y, +z, -z.

/// For each face, the axis and the sign of its u, of its v, and of its normal.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

#[derive(Clone, Copy)]
pub struct Face(pub usize);

impl Face {
    /// On a tie, z goes before y, and y before x.
    pub fn hit_by(direction: [f64; 3]) -> Self {
        let [x, y, z] = direction.map(f64::abs);
        let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
        Self(2 * axis + usize::from(direction[axis] < 0.0))
    }

    fn local(self, vector: [f64; 3]) -> [f64; 3] {
        FACES[self.0].map(|(axis, sign)| sign * vector[axis])
    }

    /// Where a direction meets the face, from 0 to 1.
    pub fn project(self, direction: [f64; 3]) -> [f64; 2] {
        let [u, v, distance] = self.local(direction);
        [u, v].map(|it| 0.5 + 0.5 * it / distance)
    }

    /// How [`Self::project`] changes as the direction does.
    pub fn project_change(self, direction: [f64; 3], change: [f64; 3]) -> [f64; 2] {
        let (at, by) = (self.local(direction), self.local(change));
        [0, 1].map(|axis| 0.5 * (by[axis] * at[2] - at[axis] * by[2]) / (at[2] * at[2]))
    }

    /// The texel that lies at `texel`, which may be one step over an edge. `None` at a corner.
    pub fn texel(self, texel: [i64; 2], size: u32) -> Option<(Self, [u32; 2])> {
        let is_inside = texel.map(|it| (0..size.into()).contains(&it));
        if is_inside == [true; 2] {
            return Some((self, texel.map(|it| it as u32)));
        }
        if is_inside == [false; 2] {
            return None;
        }
        // Folded over the edge, the texel's centre is half a texel in from it.
        let size = f64::from(size);
        let [u, v] = texel.map(|it| ((2.0 * it as f64 + 1.0) / size - 1.0).clamp(-1.0, 1.0));
        let mut direction = [0.0; 3];
        for ((axis, sign), value) in FACES[self.0].into_iter().zip([u, v, 1.0 - 1.0 / size]) {
            direction[axis] = sign * value;
        }
        let face = Self::hit_by(direction);
        Some((face, face.project(direction).map(|it| (it * size).min(size - 1.0) as u32)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_over_an_edge_lands_on_the_next_face() {
        let over = |face, texel| Face(face).texel(texel, 4).map(|(face, texel)| (face.0, texel));
        assert_eq!(over(4, [4, 1]), Some((0, [0, 1])));
        assert_eq!(over(4, [2, -1]), Some((2, [2, 3])));
        assert_eq!(over(0, [0, -1]), Some((2, [3, 3])));
        assert_eq!(over(4, [-1, -1]), None);
    }
}
