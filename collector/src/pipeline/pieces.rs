//! Splits a large request, so that its rows are made, spooled and drained a few megabytes at a time.

use std::collections::VecDeque;

use crate::model::{Attributes, Span, SpanGroup};

/// About how many bytes of rows a piece makes.
pub const PIECE_BYTES: usize = 2 << 20;
/// A row without its text.
const ROW_BYTES: usize = 200;

fn text_bytes(attributes: &Attributes) -> usize {
    attributes.iter().map(|(key, value)| key.len() + value.len() + 6).sum()
}

fn span_bytes(span: &Span) -> usize {
    let events = span.events.iter().map(|event| &event.attributes);
    let nested = events.chain(span.links.iter().map(|link| &link.attributes));
    let nested: usize = nested.map(|attributes| ROW_BYTES / 2 + text_bytes(attributes)).sum();
    ROW_BYTES + span.name.len() + span.status_message.len() + text_bytes(&span.attributes) + nested
}

/// Each span's scope and place in it, with the size of its row. Every row repeats the resource.
fn rows<'g>(group: &'g SpanGroup) -> impl Iterator<Item = (usize, usize, usize)> + 'g {
    let resource = text_bytes(&group.resource);
    group.scopes.iter().enumerate().flat_map(move |(scope, (.., spans))| {
        spans.iter().enumerate().map(move |(place, span)| (scope, place, resource + span_bytes(span)))
    })
}

/// About how many bytes of rows the spans make.
pub fn row_bytes(groups: &[SpanGroup]) -> usize {
    groups.iter().flat_map(rows).map(|(.., bytes)| bytes).sum()
}

/// The same spans in the same order, in pieces of about [`PIECE_BYTES`].
pub fn pieces(groups: Vec<SpanGroup<'_>>) -> impl Iterator<Item = Vec<SpanGroup<'_>>> {
    let mut waiting = VecDeque::from(groups);
    std::iter::from_fn(move || {
        let (mut piece, mut filled) = (Vec::new(), 0);
        while filled <= PIECE_BYTES
            && let Some(mut group) = waiting.pop_front()
        {
            let first_left_out = rows(&group).find(|(.., bytes)| {
                let is_full = filled > PIECE_BYTES;
                filled += bytes;
                is_full
            });
            if let Some((scope, place, _)) = first_left_out {
                let mut rest = group.scopes.split_off(scope);
                let (name, version, spans) = &mut rest[0];
                group.scopes.push((name.clone(), version.clone(), spans.drain(..place).collect()));
                waiting.push_front(SpanGroup { resource: group.resource.clone(), scopes: rest });
            }
            piece.push(group);
        }
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(groups: &[SpanGroup]) -> Vec<String> {
        let mut list = Vec::new();
        for SpanGroup { resource, scopes } in groups {
            for (scope, _, spans) in scopes {
                list.extend(spans.iter().map(|span| format!("{} {scope} {}", resource[0].0, span.start)));
            }
        }
        list
    }

    #[test]
    fn every_span_keeps_its_order_scope_and_resource() {
        let spans = |count| (0..count).map(|start| Span { start, ..Span::default() }).collect();
        let group = |name: &'static str, counts: [u64; 3]| SpanGroup {
            resource: vec![(name.into(), "x".repeat(10_000).into())],
            scopes: counts.map(|count| (count.to_string().into(), "".into(), spans(count))).into(),
        };
        let groups = vec![group("a", [500, 0, 3]), group("b", [1, 2, 0]), group("c", [206, 207, 1])];
        let expected = listed(&groups);
        let pieces: Vec<_> = pieces(groups).collect();
        assert!(pieces.len() == 5 && pieces.iter().all(|piece| row_bytes(piece) < PIECE_BYTES + 11_000));
        assert_eq!(pieces.iter().flat_map(|piece| listed(piece)).collect::<Vec<_>>(), expected);
    }
}
