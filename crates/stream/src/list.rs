//! The draw list: the meshes of the tree's leaves, from near to far.
//!
//! The leaves under a family of eight siblings are one span of the list. Where nothing under a family has changed, its
//! span is copied from the last list, so a rebuild walks only the paths to what did.

use farfield_profile::zone;
use farfield_storage::NodeKey;
use glam::DVec3;

use crate::fades::Fades;
use crate::tree::{Family, FamilyId, Span, State};
use crate::{Content, DrawItem};

#[derive(Default)]
pub(crate) struct DrawList {
    pub(crate) items: Vec<DrawItem>,
    pub(crate) version: u64,
    /// How many items are leaves of the tree. The meshes that are fading out follow them.
    pub(crate) leaves: usize,
    old: Vec<DrawItem>,
}

impl DrawList {
    pub(crate) fn refresh(&mut self, families: &mut [Family], eye: DVec3, fades: &mut Fades) {
        let is_stale = std::mem::take(&mut fades.has_changed) || !families[0].span.is_current;
        if !families[0].span.is_current {
            let _zone = zone!("draw list");
            std::mem::swap(&mut self.items, &mut self.old);
            self.items.clear();
            self.add(families, (0, 0), eye, (16_u64 << NodeKey::ROOT_LEVEL) as f64);
            self.leaves = self.items.len();
        }
        if is_stale {
            self.items.truncate(self.leaves);
            self.items.extend(fades.leaving.iter().map(|(_, item, _)| *item));
            self.version += 1;
        }
    }

    /// Appends a family's leaves. `old_start` is where they began in the previous list. `eye` is
    /// relative to the family's centre, and `quarter` is a quarter of the family's width.
    fn add(
        &mut self,
        families: &mut [Family],
        (id, old_start): (FamilyId, usize),
        eye: DVec3,
        quarter: f64,
    ) {
        let (start, nearest) = (self.items.len(), eye.cmpge(DVec3::ZERO).bitmask() as usize);
        for n in (0..8).map(|n| n ^ nearest) {
            let node = &mut families[id as usize].nodes[n];
            let caps = node.caps.list();
            match node.state {
                State::Split(children) => {
                    let span = &mut families[children as usize].span;
                    let offset = (self.items.len() - start) as u32;
                    let old_start =
                        old_start + std::mem::replace(&mut span.offset, offset) as usize;
                    if span.is_current {
                        self.items.extend_from_slice(&self.old[old_start..][..span.len as usize]);
                    } else {
                        let centre =
                            [1, 2, 4].map(|bit| if n & bit == 0 { -quarter } else { quarter });
                        self.add(
                            families,
                            (children, old_start),
                            eye - DVec3::from(centre),
                            quarter / 2.0,
                        );
                    }
                }
                State::Leaf(Content::Solid(_)) | State::Stale(Content::Solid(_)) if caps == 0 => {}
                State::Leaf(content) | State::Stale(content) => {
                    self.items.extend(content.slot().map(|slot| DrawItem::new(slot, caps)));
                }
                State::Unknown => {}
            }
        }
        let (span, len) = (&mut families[id as usize].span, (self.items.len() - start) as u32);
        *span = Span { len, nearest: nearest as u8, is_current: true, ..*span };
    }
}
