//! Reads and unzips a request's body. A shortage of memory is never blamed on the sender.

use std::io::{ErrorKind, Read, Write};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt;

use super::buffer::Buffer;
use super::lease::Lease;
use super::refusal::Refusal;

/// A longer body is a large one.
pub(super) const SMALL_BYTES: usize = 1 << 20;
/// This much of a refused body is still read, so that its sender gets the reply and not a reset.
const MAX_DISCARDED: usize = 64 << 20;

/// About what a request takes beside its headers and its body. One HTTP/2 connection can hold many.
const REQUEST_BYTES: usize = 4 << 10;
/// Before a gRPC message stand a byte that says whether it is compressed, and its length.
const GRPC_PREFIX: usize = 5;

/// How a body holds its message.
#[derive(Clone, Copy)]
pub(super) enum Framing {
    Http,
    Grpc,
}

/// A body as it was sent.
pub(super) struct Sent {
    bytes: Buffer,
    /// Where the message begins.
    start: usize,
    gzipped: bool,
}

pub(super) async fn read(
    headers: &HeaderMap,
    body: &mut Body,
    framing: Framing,
    limit: usize,
    lease: &mut Lease<'_>,
) -> Result<Sent, Refusal> {
    let is_gzip = |name| match headers.get(name).map(|value| value.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"" | b"identity") => Ok(false),
        Some(b"gzip" | b"x-gzip") => Ok(true),
        Some(_) => Err(Refusal::UnsupportedEncoding),
    };
    lease.hold(REQUEST_BYTES + headers.iter().map(|(name, value)| name.as_str().len() + value.len()).sum::<usize>())?;
    match framing {
        Framing::Http => {
            let gzipped = is_gzip("content-encoding")?;
            Ok(Sent { bytes: collect(body, limit, lease).await?, start: 0, gzipped })
        }
        Framing::Grpc => {
            let may_be_gzipped = is_gzip("grpc-encoding")?;
            let bytes = collect(body, GRPC_PREFIX + limit, lease).await?;
            let ([flag, length @ ..], message) = bytes.split_first_chunk::<GRPC_PREFIX>().ok_or(Refusal::BadFrame)?;
            if u32::from_be_bytes(*length) as usize != message.len() || *flag > u8::from(may_be_gzipped) {
                return Err(Refusal::BadFrame);
            }
            Ok(Sent { gzipped: *flag == 1, start: GRPC_PREFIX, bytes })
        }
    }
}

async fn collect(body: &mut Body, limit: usize, lease: &mut Lease<'_>) -> Result<Buffer, Refusal> {
    let promised = body.size_hint().exact().unwrap_or(limit as u64);
    if promised > limit as u64 {
        return Err(Refusal::BodyTooLarge(limit));
    }
    let mut bytes = Buffer::new(promised as usize, body.size_hint().lower() as usize);
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(|_| Refusal::Interrupted)?.into_data().unwrap_or_default();
        if bytes.len() + data.len() > limit {
            return Err(Refusal::BodyTooLarge(limit));
        }
        lease.pay_for(0, bytes.len() + data.len())?;
        if bytes.len() > SMALL_BYTES {
            lease.give_way()?;
        }
        lease.hold(data.len())?;
        bytes.write_all(&data).map_err(|_| Refusal::Busy)?;
    }
    Ok(bytes)
}

impl Sent {
    /// The message, unless it is over `limit` bytes. One that is gzipped is unzipped into `unzipped`.
    pub(super) fn plain<'a>(
        &'a self,
        limit: usize,
        unzipped: &'a mut Option<Buffer>,
        lease: &mut Lease<'_>,
    ) -> Result<&'a [u8], Refusal> {
        let message = &self.bytes[self.start..];
        if !self.gzipped || message.is_empty() {
            return if message.len() > limit { Err(Refusal::BodyTooLarge(limit)) } else { Ok(message) };
        }
        // A gzip stream ends with its length.
        let stated = message.last_chunk().map_or(0, |length| u32::from_le_bytes(*length) as usize);
        let plain = unzipped.insert(Buffer::new(limit + 1, stated));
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

/// Reads what is left of a body, in the background and for at most `patience`, and keeps none of it.
pub(super) fn discard(mut body: Body, patience: Duration) {
    tokio::spawn(tokio::time::timeout(patience, async move {
        let mut discarded = 0;
        while discarded < MAX_DISCARDED
            && let Some(Ok(frame)) = body.frame().await
        {
            discarded += frame.data_ref().map_or(0, |data| data.len());
        }
    }));
}
