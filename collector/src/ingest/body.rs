//! Reads and unzips a request's body. A shortage of memory is never blamed on the sender.

use std::io::{ErrorKind, Read, Write};

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt;

use super::buffer::Buffer;
use super::lease::Lease;
use super::refusal::Refusal;

/// This much of a refused body is still read, so that its sender gets the reply and not a reset.
const MAX_DISCARDED: usize = 64 << 20;

/// A body as it was sent.
pub(super) struct Sent {
    bytes: Buffer,
    gzipped: bool,
}

pub(super) async fn read(
    headers: &HeaderMap,
    body: &mut Body,
    limit: usize,
    lease: &mut Lease<'_>,
) -> Result<Sent, Refusal> {
    let gzipped = match headers.get(CONTENT_ENCODING).map(|value| value.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"" | b"identity") => false,
        Some(b"gzip" | b"x-gzip") => true,
        Some(_) => return Err(Refusal::UnsupportedEncoding),
    };
    let promised = body.size_hint().exact().unwrap_or(limit as u64);
    if promised > limit as u64 {
        return Err(Refusal::BodyTooLarge(limit));
    }
    let mut bytes = Buffer::new(promised as usize);
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(|_| Refusal::Interrupted)?.into_data().unwrap_or_default();
        if bytes.len() + data.len() > limit {
            return Err(Refusal::BodyTooLarge(limit));
        }
        lease.pay_for(0, bytes.len() + data.len())?;
        lease.hold(data.len())?;
        bytes.write_all(&data).map_err(|_| Refusal::Busy)?;
    }
    Ok(Sent { bytes, gzipped })
}

impl Sent {
    /// The body, unless it is over `limit` bytes. One that is gzipped is unzipped into `unzipped`.
    pub(super) fn plain<'a>(
        &'a self,
        limit: usize,
        unzipped: &'a mut Option<Buffer>,
        lease: &mut Lease<'_>,
    ) -> Result<&'a [u8], Refusal> {
        let message = &self.bytes[..];
        if !self.gzipped || message.is_empty() {
            return if message.len() > limit { Err(Refusal::BodyTooLarge(limit)) } else { Ok(message) };
        }
        let plain = unzipped.insert(Buffer::new(limit + 1));
        let read = std::io::copy(&mut MultiGzDecoder::new(message).take(limit as u64 + 1), plain);
        lease.pay_for(0, plain.len())?;
        match read {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(Refusal::Busy),
            Err(error) => Err(Refusal::BadGzip(error)),
            Ok(_) if plain.len() > limit => Err(Refusal::UnzippedTooLarge(limit)),
            Ok(_) => Ok(&plain[..]),
        }
    }
}

/// Reads what is left of a body and keeps none of it.
pub(super) async fn discard(mut body: Body) {
    let mut discarded = 0;
    while discarded < MAX_DISCARDED
        && let Some(Ok(frame)) = body.frame().await
    {
        discarded += frame.data_ref().map_or(0, |data| data.len());
    }
}
