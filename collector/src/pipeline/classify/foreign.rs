//! How SDKs other than ours mark a tool call, and how MCP servers say that its arguments were bad.

use crate::grouping::Report;
use crate::model::{Failure, Span, attribute};

/// Set on a span that reports a call for which another span stands. It is stored as a plain span.
pub(crate) const LAYER: &str = "toolwatch.layer";
/// Its value on a span that is stored again, as a call, if no better one reports that call.
pub(crate) const RESERVE_LAYER: &str = "reserve";

/// The session by OpenTelemetry's name for it in MCP, or by AgentCat's.
pub(crate) fn mcp_session<'s>(span: &'s Span) -> Option<&'s str> {
    ["mcp.session.id", "mcp.session_id"].iter().find_map(|key| attribute(&span.attributes, key))
}

/// Where in a call's way a span was made. The earlier ones know more of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    /// Where the request was served.
    Server,
    /// By a tracer of MCP that does not say where.
    Either,
    /// Where the request was sent.
    Client,
    /// By an agent's framework, which runs tools of any kind.
    Agent,
    /// Within a server's span, so never a call of its own.
    Within,
}

/// A span's claim to be a tool call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim<'s> {
    /// Empty if it names none.
    pub(crate) tool: &'s str,
    pub(crate) side: Side,
    /// Whether it comes from the tracing of MCP, of which one call may have several layers.
    pub(crate) mcp: bool,
    /// Whether it passes the call on to a mounted server, where the tool may have another name.
    pub(crate) delegates: bool,
    /// Whether it may be a mounted server's, so that the span of the request itself is still to come.
    pub(crate) may_be_inner: bool,
    /// Whether it states its own outcome, as our SDK's spans do.
    pub(crate) judged: bool,
}

impl<'s> Claim<'s> {
    pub(crate) fn of(span: &'s Span) -> Option<Self> {
        let (mut executes, mut mcp, mut fastmcp, mut delegates, mut judged) = (false, false, false, false, false);
        let (mut tool, mut alias, mut is_request) = ("", "", false);
        for (key, value) in &span.attributes {
            match (&**key, &**value) {
                ("gen_ai.operation.name", "execute_tool") => executes = true,
                ("gen_ai.tool.name", name) => tool = name,
                ("toolwatch.outcome", _) => judged = true,
                ("mcp.method.name", "tools/call")
                | ("mcp.event_type", "mcp:tools/call" | "tools/call")
                | ("traceloop.span.kind", "tool") => mcp = true,
                ("mcp.tool.name" | "mcp.resource_name" | "traceloop.entity.name", name) => alias = name,
                ("fastmcp.server.name", _) => fastmcp = true,
                ("fastmcp.span.seam", _) => is_request = true,
                ("fastmcp.provider.type", provider) => delegates = provider != "LocalProvider",
                _ => {}
            }
        }
        delegates |= span.name.starts_with("delegate ") && tool.is_empty();
        if !(executes || mcp) {
            return None;
        }
        let prefixes = ["execute_tool ", "tools/call ", "MCP send tools/call "];
        let named = prefixes.iter().find_map(|prefix| span.name.strip_prefix(prefix)).unwrap_or_default();
        let tool = [tool, alias, named].into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        let side = match span.kind {
            Span::KIND_SERVER => Side::Server,
            Span::KIND_CLIENT if mcp && tool.is_empty() => return None,
            Span::KIND_CLIENT if mcp => Side::Client,
            _ if delegates || fastmcp => Side::Within,
            _ if mcp => Side::Either,
            _ => Side::Agent,
        };
        let may_be_inner = fastmcp && !is_request && span.parent_span_id != Some([0; 8]);
        Some(Self { tool, side, mcp, delegates, may_be_inner, judged })
    }

    /// Whether a page's SDK made it. A page's call is its own, whatever it goes on to call.
    pub(crate) fn is_ours(&self) -> bool {
        self.judged && !self.mcp
    }
}

/// Arguments that a server refused before the tool ran.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct BadArguments {
    /// Where, if the message says.
    pub(crate) pointer: String,
    /// The JSON Schema keyword for what they broke, if the message says.
    pub(crate) keyword: &'static str,
}

impl BadArguments {
    /// A validator's error from inside the tool, or about its result, is the tool's own fault.
    pub(crate) fn of(failure: &Failure) -> Option<Self> {
        let message = &*failure.message;
        let report = Report::parse(message);
        // pydantic names the call in FastMCP, and a model made for it in the official SDK.
        let is_of_call = report.as_ref().is_some_and(|report| {
            let is_nested = report.preamble.starts_with("Error calling tool");
            report.subject.starts_with("call[") && !is_nested || report.subject.ends_with("Arguments")
        });
        let plain = message.strip_prefix("MCP error -32602: ");
        let text = plain.unwrap_or(message);
        let says_so = ["Input validation error", "Invalid arguments for tool", "Unknown tool: "]
            .iter()
            .any(|start| text.starts_with(start));
        // JSON-RPC's "invalid params", which the TypeScript SDK also uses for a result that breaks its schema.
        let has_code = (failure.kind == "-32602" || plain.is_some())
            && ![
                "Output validation error",
                "Structured content",
                "Invalid structured content",
                "Invalid tools/call result",
            ]
            .iter()
            .any(|start| text.starts_with(start));
        (is_of_call || says_so || has_code).then(|| {
            report.as_ref().and_then(|report| report.issues.first()).map_or_else(Self::default, |issue| Self {
                pointer: issue.steps().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1"))).collect(),
                keyword: keyword(&issue.code),
            })
        })
    }
}

/// The keyword for a code of pydantic's or Zod's.
fn keyword(code: &str) -> &'static str {
    match code {
        "missing" | "missing_argument" | "missing_keyword_only_argument" => "required",
        "unexpected_keyword_argument" | "extra_forbidden" | "unrecognized_keys" => "additionalProperties",
        "enum" | "literal_error" | "invalid_enum_value" | "invalid_value" => "enum",
        "greater_than_equal" => "minimum",
        "less_than_equal" => "maximum",
        "string_too_short" => "minLength",
        "string_too_long" => "maxLength",
        "string_pattern_mismatch" => "pattern",
        _ if code.ends_with("_type") || code.ends_with("_parsing") => "type",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_callers_mistakes_are_bad_arguments() {
        let missing = "\ncity\n  Missing required argument [type=missing_argument, input_type=dict]";
        for (kind, message, expected) in [
            ("ValidationError", format!("1 validation error for call[forecast]{missing}"), Some(("/city", "required"))),
            (
                "tool_error",
                format!("Error executing tool forecast: 1 validation error for forecastArguments{missing}"),
                Some(("/city", "required")),
            ),
            ("tool_error", "Input validation error: 'city' is a required property".into(), Some(("", ""))),
            ("tool_error", "MCP error -32602: Invalid arguments for tool forecast: …".into(), Some(("", ""))),
            ("NotFoundError", "Unknown tool: 'forcast'".into(), Some(("", ""))),
            ("-32602", "Invalid request parameters".into(), Some(("", ""))),
            ("ValidationError", format!("1 validation error for Forecast{missing}"), None),
            ("tool_error", format!("Error calling tool 'trip': 1 validation error for call[forecast]{missing}"), None),
            ("tool_error", "MCP error -32602: Output validation error: Invalid structured content".into(), None),
            ("tool_error", "Error calling tool 'trip': Input validation error: no city".into(), None),
            ("-32603", "Internal error".into(), None),
        ] {
            let failure = Failure { kind: kind.into(), message: (&message).into(), ..Failure::default() };
            let found = BadArguments::of(&failure);
            assert_eq!(found.as_ref().map(|bad| (&*bad.pointer, bad.keyword)), expected, "{message}");
        }
    }
}
