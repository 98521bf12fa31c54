//! Why a whole request could not be read.

/// Why a whole request could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The body is not OTLP.
    #[error("the body is not valid OTLP: {0}")]
    Malformed(String),
    /// It has more spans than this.
    #[error("more than {0} spans in one request; send smaller batches, or raise limits.max_spans")]
    TooManySpans(usize),
    /// It has more entries of other lists than this.
    #[error(
        "more than {0} attributes, events and links in one request; send smaller batches, or raise limits.max_spans"
    )]
    TooManyItems(usize),
}
