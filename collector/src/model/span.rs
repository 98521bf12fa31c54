//! Spans as they arrive and as they are stored. Text borrows from the request where it can.

use super::{Client, Device, RecordKind, Text, ToolCall};

/// Keys with their values as text. Arrays and maps are JSON.
pub type Attributes<'a> = Vec<(Text<'a>, Text<'a>)>;

/// The value of `key`; the last one, if it is repeated.
pub fn attribute<'s>(attributes: &'s Attributes<'_>, key: &str) -> Option<&'s str> {
    attributes.iter().rfind(|(name, _)| name == key).map(|(_, value)| &**value)
}

/// A copy of some attributes that outlives their request.
pub fn detached(attributes: &Attributes<'_>) -> Attributes<'static> {
    attributes.iter().map(|(key, value)| (key.to_string().into(), value.to_string().into())).collect()
}

/// The spans of one resource.
#[derive(Debug, Default, PartialEq)]
pub struct SpanGroup<'a> {
    /// The resource's attributes.
    pub resource: Attributes<'a>,
    /// Each instrumentation scope's name and version, with its spans.
    pub scopes: Vec<(Text<'a>, Text<'a>, Vec<Span<'a>>)>,
}

/// One OTLP span.
#[derive(Debug, Default, PartialEq)]
pub struct Span<'a> {
    /// All zero when missing or malformed.
    pub trace_id: [u8; 16],
    /// All zero when missing or malformed.
    pub span_id: [u8; 8],
    /// All zero for a root span; `None` when malformed.
    pub parent_span_id: Option<[u8; 8]>,
    /// The W3C `tracestate`.
    pub trace_state: Text<'a>,
    /// The span's name.
    pub name: Text<'a>,
    /// OTLP's `SpanKind`.
    pub kind: u8,
    /// Nanoseconds since the epoch.
    pub start: u64,
    /// Nanoseconds since the epoch.
    pub end: u64,
    /// The span's attributes.
    pub attributes: Attributes<'a>,
    /// The span's events.
    pub events: Vec<Event<'a>>,
    /// The span's links.
    pub links: Vec<Link<'a>>,
    /// OTLP's `StatusCode`.
    pub status_code: u8,
    /// The status's description.
    pub status_message: Text<'a>,
}

impl Span<'_> {
    /// OTLP's `STATUS_CODE_ERROR`.
    pub const STATUS_ERROR: u8 = 2;
    /// OTLP's `SPAN_KIND_SERVER`.
    pub const KIND_SERVER: u8 = 2;
    /// OTLP's `SPAN_KIND_CLIENT`.
    pub const KIND_CLIENT: u8 = 3;
    /// OTLP's greatest `SpanKind`.
    pub const LAST_KIND: u8 = 5;

    /// A copy that outlives its request.
    pub fn detached(&self) -> Span<'static> {
        let event = |event: &Event| Event {
            time: event.time,
            name: event.name.to_string().into(),
            attributes: detached(&event.attributes),
        };
        let link = |link: &Link| Link {
            trace_id: link.trace_id,
            span_id: link.span_id,
            trace_state: link.trace_state.to_string().into(),
            attributes: detached(&link.attributes),
        };
        Span {
            trace_state: self.trace_state.to_string().into(),
            name: self.name.to_string().into(),
            attributes: detached(&self.attributes),
            events: self.events.iter().map(event).collect(),
            links: self.links.iter().map(link).collect(),
            status_message: self.status_message.to_string().into(),
            ..*self
        }
    }
}

/// Something that happened during a span.
#[derive(Debug, Default, PartialEq)]
pub struct Event<'a> {
    /// Nanoseconds since the epoch.
    pub time: u64,
    /// The event's name.
    pub name: Text<'a>,
    /// The event's attributes.
    pub attributes: Attributes<'a>,
}

/// A reference to another span.
#[derive(Debug, Default, PartialEq)]
pub struct Link<'a> {
    /// The other span's trace.
    pub trace_id: [u8; 16],
    /// The other span.
    pub span_id: [u8; 8],
    /// Its `tracestate`.
    pub trace_state: Text<'a>,
    /// The link's attributes.
    pub attributes: Attributes<'a>,
}

/// Where a scope's spans came from.
#[derive(Debug)]
pub struct Origin {
    /// `service.name`.
    pub app: String,
    /// `deployment.environment.name`.
    pub environment: String,
    /// `service.version`.
    pub release: String,
    /// The resource's attributes and the scope, as JSON.
    pub resource: String,
}

/// A span that is fit to store: scrubbed, on the collector's clock, its known attributes typed.
#[derive(Debug)]
pub struct Record<'a> {
    /// The span, less the attributes that moved into other fields.
    pub span: Span<'a>,
    /// The same for every copy of the span.
    pub identity: u64,
    /// The second in which the span ended by its device's clock: the same for every copy too.
    pub device_second: u32,
    /// The class of device.
    pub device: Device,
    /// `gen_ai.tool.name`.
    pub tool: Text<'a>,
    /// `session.id`.
    pub session: Text<'a>,
    /// `user.id` or `enduser.id`, from the span or its resource.
    pub user: Text<'a>,
    /// `browser.language`, as a tag such as `de-DE`.
    pub language: Text<'a>,
    /// The browser or agent app; none for a server.
    pub client: Option<Client>,
    /// `url.path`.
    pub path: Text<'a>,
    /// Whether it arrived too long after its end to count in an alert.
    pub late: bool,
    /// Seconds from its end to its arrival, from which alerts count it. 0 if that is under ten, or if it is late.
    pub delay: i32,
    /// What it reports.
    pub detail: Detail<'a>,
}

impl Record<'_> {
    /// How long the span took.
    pub fn duration_ns(&self) -> u64 {
        self.span.end.saturating_sub(self.span.start)
    }
}

/// What a record reports.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "most records are calls")]
pub enum Detail<'a> {
    /// A tool call.
    Call(ToolCall<'a>),
    /// Anything else.
    Other(RecordKind),
}
