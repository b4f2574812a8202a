use crate::import::{Result, ensure};

/// The JSON of a file and, if it is a GLB, its binary chunk. Misaligned chunks and trailing bytes do no harm, and pass.
pub fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let (Some(version), Some(length)) = (word(file, 4), word(file, 8)) else {
        return Err("the file is truncated within the GLB header".into());
    };
    ensure!(version == 2, "this is GLB version {version}, and only version 2 can be read");
    ensure!(length <= file.len(), "the file is truncated: it has {} of its {length} bytes", file.len());

    let file = &file[..length];
    let (mut json, mut binary, mut offset) = (None, None, 12);
    while let (Some(length), Some(kind)) = (word(file, offset), file.get(offset + 4..offset + 8)) {
        let chunk = file[offset + 8..].get(..length);
        let chunk = chunk.ok_or_else(|| format!("the GLB chunk at byte {offset} runs past the end of the file"))?;
        match kind {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        offset += 8 + length;
    }
    let json = json.ok_or("the GLB has no JSON chunk")?;
    // Some writers pad it with zeros rather than spaces.
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    Ok((&json[..json.len() - padding], binary))
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}
