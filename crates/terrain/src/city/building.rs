//! What stands on a lot, as a few boxes. Their edges lie on multiples of 4 blocks, and a tower's on
//! multiples of 8, so the first coarse levels have exactly the same outline.

use std::ops::Range;

use glam::I64Vec2;

use super::materials::{HOUSE_STYLES, PITCHED_ROOFS, TERRACE_STYLES, TOWER_STYLES};
use super::plan::{PAVEMENT_BLOCKS, Plot, TERRACES, TOWERS, Zone};
use crate::canvas::Rect;
use crate::hash::mix;

/// No building is taller, with its mast.
pub(super) const TALLEST_BLOCKS: i64 = 600;
const MOST_TIERS: usize = 5;

/// A box of storeys.
#[derive(Clone, Default)]
pub(super) struct Tier {
    pub(super) rect: Rect,
    pub(super) heights: Range<i64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Roof {
    #[default]
    Flat,
    /// Slopes on all four sides, up to this height.
    Hipped(i64),
    /// Slopes on the two sides across this axis, 0 for X and 1 for Z.
    Gabled(usize),
}

#[derive(Default)]
pub(super) struct Building {
    /// From the ground up, each standing on the one before.
    tiers: [Tier; MOST_TIERS],
    tier_count: usize,
    /// A skybridge or an observation deck.
    pub(super) overhang: Option<Tier>,
    pub(super) style: usize,
    pub(super) roof: Roof,
    /// The material of a pitched roof.
    pub(super) tiles: usize,
    pub(super) mast_blocks: i64,
}

/// One of `choices`, by a random byte.
fn pick(choices: Range<usize>, random: u8) -> usize {
    choices.start + ((choices.len() * usize::from(random)) >> 8)
}

/// Random bytes for one lot of a plot.
pub(super) fn lot_random(plot: &Plot, lot: I64Vec2) -> [u8; 8] {
    mix(plot.random.wrapping_add((1 + 4 * lot.x + lot.y) as u64)).to_le_bytes()
}

impl Building {
    /// The building on a lot, if there is one.
    #[inline]
    pub(super) fn on(plot: &Plot, lot: I64Vec2) -> Option<Self> {
        let (rect, random) = (plot.lot(lot), lot_random(plot, lot));
        let is_inner = (lot.cmpgt(I64Vec2::ZERO) & lot.cmplt(I64Vec2::splat(3))).all();
        let tiles =
            if random[7] < 150 { plot.usual_tiles() } else { pick(0..PITCHED_ROOFS, random[6]) };
        let mut building = Self { tiles, ..Self::default() };
        match plot.zone {
            _ if plot.is_on_bank(rect) => return None,
            Zone::Park if ((plot.random >> 40) as u8) < 14 && plot.density > TERRACES => {
                building.radio_tower(rect, random)
            }
            Zone::Houses if random[0] < if is_inner { 90 } else { 235 } => {
                building.house(rect, random)
            }
            Zone::Terraces if !is_inner => building.terrace(plot, rect, random),
            Zone::Towers if plot.lots_across() == 1 => building.skyscraper(plot, random),
            Zone::Towers => building.tower(plot, lot, random),
            _ => return None,
        }
        Some(building)
    }

    pub(super) fn tiers(&self) -> &[Tier] {
        &self.tiers[..self.tier_count]
    }

    pub(super) fn top_tier(&self) -> &Tier {
        &self.tiers[self.tier_count - 1]
    }

    /// The height of the roof's ridge above the top tier.
    pub(super) fn roof_blocks(&self) -> i64 {
        match self.roof {
            Roof::Flat => 0,
            Roof::Hipped(blocks) => blocks,
            Roof::Gabled(axis) => self.top_tier().rect.size()[axis] / 2 + 1,
        }
    }

    /// Whether any part may lie over `ground` and above `floor`.
    pub(super) fn reaches(&self, ground: Rect, floor: i64) -> bool {
        let Tier { rect, heights } = self.top_tier();
        let crown = Tier {
            rect: rect.inset(-1),
            heights: 0..heights.end + self.roof_blocks() + self.mast_blocks.max(4),
        };
        let mut parts = self.tiers().iter().chain(&self.overhang).chain([&crown]);
        parts.any(|part| part.rect.meets(ground) && floor < part.heights.end)
    }

    fn stack(&mut self, rect: Rect, top: i64) {
        let bottom = self.tiers().last().map_or(0, |tier| tier.heights.end);
        if top > bottom {
            self.tiers[self.tier_count] = Tier { rect, heights: bottom..top };
            self.tier_count += 1;
        }
    }

    fn house(&mut self, lot: Rect, random: [u8; 8]) {
        let axis = usize::from(random[1] & 1);
        let mut size = I64Vec2::splat(16 + 4 * i64::from(random[1] >> 1 & 1));
        size[axis] = 12;
        let mut low = lot.low + 4;
        low[axis] += 4 * i64::from(random[2] % 3);
        self.stack(Rect { low, high: low + size }, 8);
        (self.style, self.roof) = (pick(HOUSE_STYLES, random[3]), Roof::Gabled(axis));
    }

    fn terrace(&mut self, plot: &Plot, lot: Rect, random: [u8; 8]) {
        let storeys = 4
            + i64::from(random[1] % 3)
            + ((plot.density - TERRACES) * 0.045 * f32::from(random[2])) as i64;
        self.stack(lot.intersection(plot.land().inset(PAVEMENT_BLOCKS)), 4 * storeys);
        self.style = pick(TERRACE_STYLES, random[3]);
        self.roof = if storeys < 9 && random[4] < 210 { Roof::Hipped(4) } else { Roof::Flat };
    }

    /// The height of the main shaft of one of a plot's four towers.
    fn shaft_blocks(plot: &Plot, random: [u8; 8]) -> i64 {
        let luck = f32::from(random[0]) / 256.0;
        let blocks = 44.0 + luck * 30.0 + luck * luck * (40.0 + 520.0 * (plot.density - TOWERS));
        (blocks as i64).min(352) & !7
    }

    fn tower(&mut self, plot: &Plot, lot: I64Vec2, random: [u8; 8]) {
        let full = |lot: I64Vec2| Rect::new(24..64, 24..64).moved(plot.corner + 56 * lot);
        let (mut rect, shaft) = (full(lot), Self::shaft_blocks(plot, random));
        self.style = pick(
            if shaft < 72 { TERRACE_STYLES.end - 2..TOWER_STYLES.start + 2 } else { TOWER_STYLES },
            random[1],
        );
        self.stack(rect.inset(-4), 8 + 8 * i64::from(random[2] & 1));
        rect.high[usize::from(random[2] >> 1 & 1)] -= 8 * i64::from(random[2] >> 2 & 1);
        self.stack(rect, shaft);
        let next = lot + I64Vec2::X;
        if lot.x == 0 && random[3] < 110 && !plot.is_on_bank(plot.lot(next)) {
            let y = (shaft.min(Self::shaft_blocks(plot, lot_random(plot, next))) * 3 / 4) & !7;
            let rect = Rect::new(rect.high.x..full(next).low.x, rect.low.y + 16..rect.low.y + 24);
            self.overhang = (y >= 48).then_some(Tier { rect, heights: y - 1..y + 8 });
        }
        if shaft >= 96 && random[4] < 170 {
            let sides = random[5] | 1 << (random[5] >> 6);
            rect.low += 8 * I64Vec2::new((sides & 1).into(), (sides >> 1 & 1).into());
            rect.high -= 8 * I64Vec2::new((sides >> 2 & 1).into(), (sides >> 3 & 1).into());
            self.stack(rect, (shaft * (36 + i64::from(random[4] & 7)) / 32) & !7);
        }
        if shaft >= 128 && random[6] < 60 {
            self.roof = Roof::Hipped(rect.size().min_element() / 2);
        }
        self.mast_blocks =
            if shaft >= 128 && random[6] < 130 { 24 + i64::from(random[6] & 24) } else { 0 };
    }

    fn skyscraper(&mut self, plot: &Plot, random: [u8; 8]) {
        let blocks = 250.0 + f32::from(random[0]) * 0.5 + 330.0 * (plot.density - TOWERS);
        let (top, mut rect) =
            ((blocks as i64).min(528), Rect::new(32..112, 32..112).moved(plot.corner));
        self.style = pick(TOWER_STYLES, random[1]);
        self.stack(rect.inset(-8), 16);
        rect = rect.inset(8 * i64::from(random[2] & 1));
        let ends =
            [[40, 66, 86, 100], [62, 80, 92, 100], [76, 88, 95, 100]][usize::from(random[3] % 3)];
        for (n, percent) in ends.into_iter().enumerate() {
            self.stack(rect, (top * percent / 100) & !7);
            // Each tier steps back on all sides, or on two that take turns.
            let [low, high] = if random[4] < 140 {
                [8, 8]
            } else if n % 2 == 0 {
                [16, 0]
            } else {
                [0, 16]
            };
            rect = Rect { low: rect.low + low, high: rect.high - high };
        }
        let width = self.top_tier().rect.size().min_element();
        self.roof = if random[5] < 110 { Roof::Hipped(width / 2) } else { Roof::Flat };
        self.mast_blocks =
            (40 + i64::from(random[6] & 24)).min(TALLEST_BLOCKS - top - self.roof_blocks());
    }

    fn radio_tower(&mut self, lot: Rect, random: [u8; 8]) {
        let (centre, deck) = (lot.centre(), 160 + 8 * i64::from(random[1] % 12));
        self.stack(Rect::around(centre, 12), 16);
        self.stack(Rect::around(centre, 4), deck + 48);
        self.overhang = Some(Tier { rect: Rect::around(centre, 16), heights: deck - 1..deck + 16 });
        (self.style, self.mast_blocks) = (TOWER_STYLES.start, 64);
    }
}
