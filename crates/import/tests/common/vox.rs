//! Writing .vox files, a chunk at a time.

pub(crate) type Dict<'a> = &'a [(&'a str, &'a str)];

pub(crate) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(crate) fn dict(entries: Dict) -> Vec<u8> {
    let texts = entries.iter().flat_map(|(key, value)| [key, value]);
    let texts = texts.flat_map(|text| [words(&[text.len() as u32]), text.as_bytes().into()]);
    [words(&[entries.len() as u32]), texts.flatten().collect()].concat()
}

pub(crate) fn chunk(tag: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    let content = parts.concat();
    [tag.into(), words(&[content.len() as u32, 0]), content].concat()
}

pub(crate) fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    let body = chunks.concat();
    ["VOX ".into(), words(&[150]), "MAIN".into(), words(&[0, body.len() as u32]), body].concat()
}

/// Each voxel is x, y, z and a palette index.
pub(crate) fn model(size: [u32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    let list = [words(&[voxels.len() as u32]), voxels.concat()];
    [chunk("SIZE", &[words(&size)]), chunk("XYZI", &list)].concat()
}

pub(crate) fn transform(id: u32, own: Dict, child: u32, layer: u32, frames: &[Dict]) -> Vec<u8> {
    let links = words(&[child, !0, layer, frames.len() as u32]);
    chunk("nTRN", &[words(&[id]), dict(own), links, frames.iter().flat_map(|f| dict(f)).collect()])
}

pub(crate) fn group(id: u32, children: &[u32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[id, 0, children.len() as u32]), words(children)])
}

pub(crate) fn shape(id: u32, model: u32) -> Vec<u8> {
    chunk("nSHP", &[words(&[id, 0, 1, model, 0])])
}

pub(crate) fn layer(id: u32, attributes: Dict) -> Vec<u8> {
    chunk("LAYR", &[words(&[id]), dict(attributes), words(&[!0])])
}

pub(crate) fn material(index: u32, kind: &str) -> Vec<u8> {
    chunk("MATL", &[words(&[index]), dict(&[("_type", kind)])])
}
