//! Which of the spans that report one call stands for it.
//!
//! Two spans report one call if one is above the other in their trace, and every claim on the way down
//! hands the same call on. Parent ids decide, never times: clocks differ, and calls run side by side.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::pipeline::classify::foreign::{Claim, Side};

/// At least this many of the latest spans are remembered, and at most twice as many.
const GENERATION: usize = 14_000;
/// The most spans between two that report one call. HTTP frameworks put a few there.
const FARTHEST: usize = 12;
/// A span with more is no layer of one call, and may go on getting them for ever.
const MOST_CHILDREN: usize = 256;

/// A trace's id and a span's.
pub(super) type Key = ([u8; 16], [u8; 8]);

/// What a span that claims a call has become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The call.
    Call,
    /// The call, unless a better span arrives soon.
    Reserve,
    /// One more layer of a call.
    Layer,
}

#[derive(Clone, Copy)]
struct Claimant {
    side: Side,
    mcp: bool,
    delegates: bool,
    /// Hashes of the tool's name, and of that name after each of its first prefixes. 0 for none.
    names: [u32; 4],
    role: Option<Role>,
}

impl Claimant {
    fn of(claim: &Claim) -> Self {
        let ends = claim.tool.match_indices(['_', '.', '-', '/', ':']).map(|(at, _)| &claim.tool[at + 1..]);
        let ends = [claim.tool].into_iter().chain(ends).filter(|end| end.starts_with(char::is_alphanumeric));
        let mut hashes = ends.map(|name| xxh3_64(name.as_bytes()) as u32);
        let names = [(); 4].map(|()| hashes.next().unwrap_or_default());
        Self { side: claim.side, mcp: claim.mcp, delegates: claim.delegates, names, role: None }
    }

    /// Whether `inner`, the next claim below this one, is the same call and not one that the tool made.
    fn hands_on_to(&self, inner: &Self) -> bool {
        let is_nameless = self.names[0] == 0 || inner.names[0] == 0;
        // Agents and gateways put their name for the server before the tool's. A tool itself renames nothing.
        let names = if self.side == Side::Agent { &self.names[..] } else { &self.names[..1] };
        let passes_anything = self.delegates || self.side == Side::Client;
        (self.mcp || inner.mcp) && (is_nameless || passes_anything || names.contains(&inner.names[0]))
    }
}

#[derive(Default)]
struct Node {
    /// None for a span that is known only as the parent of others.
    parent: Option<[u8; 8]>,
    children: Vec<[u8; 8]>,
    claimant: Option<Claimant>,
}

/// The latest spans that came with other SDKs' calls, as trees.
#[derive(Default)]
pub(super) struct Families {
    newer: HashMap<Key, Node>,
    older: HashMap<Key, Node>,
}

impl Families {
    /// Makes room. It comes before a request, so that none is parted from itself.
    pub(super) fn age(&mut self) {
        if self.newer.len() >= GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
    }

    pub(super) fn knows(&self, key: Key) -> bool {
        self.node(key).is_some()
    }

    pub(super) fn add(&mut self, key: Key, parent: [u8; 8], claim: Option<&Claim>) {
        let node = self.entry(key);
        if node.parent.is_none() {
            (node.parent, node.claimant) = (Some(parent), claim.map(Claimant::of));
            if parent != [0; 8] {
                let children = &mut self.entry((key.0, parent)).children;
                children.extend((children.len() < MOST_CHILDREN).then_some(key.1));
            }
        }
    }

    /// Settles a span's role, given whether it can wait. A repeat gets the role of its first copy.
    pub(super) fn decide(&mut self, key: Key, can_wait: bool) -> Role {
        let Some(own) = self.node(key).and_then(|node| node.claimant) else { return Role::Call };
        let role = own.role.unwrap_or_else(|| match (self.is_outdone(key, own), can_wait) {
            (true, _) => Role::Layer,
            (false, true) => Role::Reserve,
            (false, false) => Role::Call,
        });
        self.set(key, role)
    }

    /// Ends the wait of a span in reserve. `is_stored` says whether a stored call is the child of a span.
    pub(super) fn conclude(&mut self, key: Key, is_stored: impl Fn(Key) -> bool) -> Role {
        let Some(own) = self.node(key).and_then(|node| node.claimant) else {
            return if is_stored(key) { Role::Layer } else { Role::Call };
        };
        let mut senders = self.below(key, own).into_iter().chain([(key, own)]);
        let is_served = senders.any(|(key, claimant)| claimant.side == Side::Client && is_stored(key));
        self.set(key, if is_served || self.is_outdone(key, own) { Role::Layer } else { Role::Call })
    }

    /// Whether another layer is the call already, or has a better right to be: by its side, then as the outer one.
    fn is_outdone(&self, key: Key, own: Claimant) -> bool {
        let outdoes = |other: &Claimant, is_outer: bool| match other.role {
            Some(Role::Call) => true,
            Some(Role::Layer) => false,
            None | Some(Role::Reserve) => other.side < own.side || other.side == own.side && is_outer,
        };
        self.above(key, own).iter().any(|other| outdoes(other, true))
            || self.below(key, own).iter().any(|(_, other)| outdoes(other, false))
    }

    fn above(&self, key: Key, own: Claimant) -> Vec<Claimant> {
        let parent = |node: &&Node| self.node((key.0, node.parent.filter(|parent| *parent != key.1)?));
        let mut found = Vec::new();
        for outer in
            std::iter::successors(self.node(key), parent).skip(1).take(FARTHEST).filter_map(|node| node.claimant)
        {
            if !outer.hands_on_to(found.last().unwrap_or(&own)) {
                break;
            }
            found.push(outer);
        }
        found
    }

    fn below(&self, key: Key, own: Claimant) -> Vec<(Key, Claimant)> {
        let (mut found, mut pending) = (Vec::new(), vec![(key, own, 0)]);
        while let Some((at, outer, depth)) = pending.pop() {
            let children = self.node(at).filter(|_| depth < FARTHEST).into_iter().flat_map(|node| &node.children);
            for child in children.map(|child| (key.0, *child)).filter(|child| *child != key) {
                match self.node(child).and_then(|node| node.claimant) {
                    None => pending.push((child, outer, depth + 1)),
                    Some(inner) if outer.hands_on_to(&inner) => {
                        found.push((child, inner));
                        pending.push((child, inner, depth + 1));
                    }
                    Some(_) => {}
                }
            }
        }
        found
    }

    fn set(&mut self, key: Key, role: Role) -> Role {
        if let Some(claimant) = &mut self.entry(key).claimant {
            claimant.role = Some(role);
        }
        role
    }

    fn node(&self, key: Key) -> Option<&Node> {
        self.newer.get(&key).or_else(|| self.older.get(&key))
    }

    fn entry(&mut self, key: Key) -> &mut Node {
        self.newer.entry(key).or_insert_with(|| self.older.remove(&key).unwrap_or_default())
    }
}
