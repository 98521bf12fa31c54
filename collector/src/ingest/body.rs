//! Reads a request's body within its own limits and the memory that all requests share.

use std::io::Read;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use http_body_util::BodyExt;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::gate::Meter;
use super::refusal::Refusal;

pub(super) const MAX_BODY: usize = 4 << 20;
pub(super) const MAX_UNZIPPED: usize = 16 << 20;
/// Enough for the largest request with its rows.
pub(super) const MEMORY_BUDGET: usize = 48 << 20;
/// This much of a refused body is still read, so that its sender gets the reply and not a reset.
const MAX_DISCARDED: usize = 64 << 20;

/// Under a rate limit, this many bytes cost as much as a span, so that one client cannot hold the
/// budget or fill the spool with a few huge spans.
const BYTES_PER_SPAN: usize = 8 << 10;

/// One request's share of the memory budget and of its rate limits. It is taken as bytes arrive,
/// not as they are promised.
pub(super) struct Lease<'a> {
    budget: &'a Semaphore,
    held: Option<SemaphorePermit<'a>>,
    meter: Option<Meter<'a>>,
}

impl<'a> Lease<'a> {
    pub(super) fn new(budget: &'a Semaphore, meter: Option<Meter<'a>>) -> Self {
        Self { budget, held: None, meter }
    }

    pub(super) fn pay_for(&mut self, spans: usize) -> Result<(), Refusal> {
        self.meter.as_mut().map_or(Ok(()), |meter| meter.raise_to(spans))
    }

    pub(super) fn grow(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.pay_for((self.held.as_ref().map_or(0, SemaphorePermit::num_permits) + bytes) / BYTES_PER_SPAN)?;
        let more = self.budget.try_acquire_many(bytes as u32).map_err(|_| Refusal::Busy)?;
        match &mut self.held {
            Some(held) => held.merge(more),
            None => self.held = Some(more),
        }
        Ok(())
    }
}

pub(super) async fn read(headers: &HeaderMap, body: &mut Body, lease: &mut Lease<'_>) -> Result<Vec<u8>, Refusal> {
    let gzipped = match headers.get(CONTENT_ENCODING).map(|value| value.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"" | b"identity") => false,
        Some(b"gzip" | b"x-gzip") => true,
        Some(_) => return Err(Refusal::UnsupportedEncoding),
    };
    let promised = body.size_hint().lower();
    if promised > MAX_BODY as u64 {
        return Err(Refusal::BodyTooLarge);
    }
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(|_| Refusal::Interrupted)?.into_data().unwrap_or_default();
        if bytes.len() + data.len() > MAX_BODY {
            return Err(Refusal::BodyTooLarge);
        }
        lease.grow(data.len())?;
        bytes.extend_from_slice(&data);
    }
    if !gzipped || bytes.is_empty() {
        return Ok(bytes);
    }
    let mut unzipped = Vec::new();
    let decoder = flate2::bufread::MultiGzDecoder::new(&bytes[..]);
    decoder.take(MAX_UNZIPPED as u64 + 1).read_to_end(&mut unzipped).map_err(Refusal::BadGzip)?;
    lease.grow(unzipped.len())?;
    if unzipped.len() > MAX_UNZIPPED {
        return Err(Refusal::UnzippedTooLarge);
    }
    Ok(unzipped)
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
