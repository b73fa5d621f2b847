//! Asking whether claims, regions, locks or the border stand in the way.

use loam_protocol::{EntityId, Outline, PlayerName, Text};
use loam_voxel::{ContentId, Node, NodePos, Region};

use super::World;
use crate::{
    map::Cause,
    players::{Player, PlayerRecord},
    protection::{
        self, Access, Barrier, CHEST_GROUP, Flag, HAS_LOCKS_KEY, HeldLock, Lock, Plot,
        ProtectedRegion, USE_GROUP, Visitor, Zone,
    },
};

/// Regions are drawn this far around a player, the nearest so many.
const OUTLINED_NODES: i32 = 64;
const OUTLINES_MAX: usize = 64;
/// The colours of land that the player belongs to, of the server's, and of other players'.
const OUTLINE_COLOURS: [[u8; 3]; 3] = [[90, 220, 110], [90, 170, 255], [255, 120, 80]];

impl World {
    /// Whether the player may change what is at `pos`. If not, they are told why.
    pub fn admits(&mut self, id: EntityId, pos: NodePos) -> bool {
        self.admits_for(id, pos, Flag::Build)
    }

    /// Whether the player may use the node at `pos`, by the flag of its kind. If not, they are told why.
    pub fn admits_use(&mut self, id: EntityId, pos: NodePos) -> bool {
        self.admits_for(id, pos, self.use_flag(self.node(pos).content))
    }

    /// Whether the player may do at `pos` what the flag stands for. If not, they are told why.
    pub fn admits_for(&mut self, id: EntityId, pos: NodePos, flag: Flag) -> bool {
        let refusal = match self.barrier_for(self.player(id), pos, flag) {
            _ if !self.is_within_border(pos) => Text::key("border-bars"),
            Some(barrier) => barrier.refusal(),
            None => return true,
        };
        self.hint(id, refusal);
        false
    }

    /// Whether the player may lock or unlock the node. It takes the right to dig it, and in a claim to own that.
    pub fn admits_lock(&mut self, id: EntityId, pos: NodePos) -> bool {
        let is_guest_in = |player: &Player, zone: &Zone| matches!(zone, Zone::Claim(it) if it.owner != player.name);
        let is_guest = self.player(id).is_some_and(|player| {
            !player.is_warden
                && self.access().top_zones(pos).iter().any(|it| is_guest_in(player, it))
        });
        (!is_guest || self.is_locked(pos)) && self.admits(id, pos) && self.admits_use(id, pos)
    }

    /// What [`Flag::Pvp`] says about a fight between two players: off where either stands, or on where both do.
    pub fn fight_flag(&self, one: EntityId, other: EntityId) -> Option<bool> {
        let flag = |it: &Player| {
            self.flag_at(NodePos::containing(it.body.position + glam::DVec3::Y * 0.5), Flag::Pvp)
        };
        match [flag(self.player(one)?), flag(self.player(other)?)] {
            [Some(false), _] | [_, Some(false)] => Some(false),
            [Some(true), Some(true)] => Some(true),
            _ => None,
        }
    }

    /// Whether one player may strike another where both stand. If not, the attacker is told why.
    pub fn admits_fight(&mut self, attacker: EntityId, target: EntityId) -> bool {
        let is_barred = attacker != target && self.fight_flag(attacker, target) == Some(false);
        if is_barred {
            self.hint(attacker, Text::key("region-no-fighting"));
        }
        !is_barred
    }

    /// What the claims and regions at `pos` say of a flag such as [`Flag::Creatures`], if any sets it.
    #[inline]
    pub fn flag_at(&self, pos: NodePos, flag: Flag) -> Option<bool> {
        self.claims.protects_any().then(|| self.access().flag(pos, flag)).flatten()
    }

    /// Whether a claim, a region or a lock bars that name from changing `pos`, or with no name anybody.
    pub fn is_protected_from(&self, name: Option<&PlayerName>, pos: NodePos) -> bool {
        self.bars(name, pos, Flag::Build)
    }

    /// Whether the present cause may do harm at `pos`: a player where they are admitted, and fire,
    /// creatures and the like only on land that is not protected.
    pub fn may_harm(&self, pos: NodePos) -> bool {
        match self.cause() {
            Cause::Console | Cause::Rollback(_) => true,
            Cause::Player(name) => !self.is_protected_from(Some(name), pos),
            Cause::Entity(_) | Cause::Rule => !self.is_protected_from(None, pos),
        }
    }

    /// As [`may_harm`](Self::may_harm), unless [`Flag::Fire`] is set there. Nothing that is locked burns.
    pub fn may_burn(&self, pos: NodePos) -> bool {
        self.flag_at(pos, Flag::Fire)
            .map_or_else(|| self.may_harm(pos), |is_on| is_on && !self.is_locked(pos))
    }

    /// No liquid or machine reaches onto protected land from outside it, or over the world border.
    #[inline]
    pub fn bars_flow(&self, from: NodePos, to: NodePos) -> bool {
        self.claims.protects_any() && self.access().is_foreign(from, to, Flag::Build)
            || !self.is_within_border(to) && self.is_within_border(from)
    }

    /// Whether a machine at `by` is barred from putting items into the node at `pos`, or taking any out.
    pub fn bars_items(&self, by: NodePos, pos: NodePos) -> bool {
        self.claims.protects_any() && self.access().is_foreign(by, pos, Flag::Chests)
            || !self.is_within_border(pos) && self.is_within_border(by)
    }

    /// Whether the node has a lock that keeps anybody out. No circuit may work it.
    pub fn is_locked(&self, pos: NodePos) -> bool {
        self.access().lock(pos).is_some_and(|it| it != HeldLock::Public)
    }

    /// Changes one node's lock, whoever is the cause. `None` if the place is not loaded.
    pub fn set_lock(&mut self, pos: NodePos, lock: &Lock) -> Option<()> {
        self.claims.has_locks = true;
        self.storage.insert(HAS_LOCKS_KEY.to_owned(), Vec::new());
        let mut fields = self.metadata(pos).map(|it| it.fields.clone()).unwrap_or_default();
        lock.write(&mut fields, &self.storage, self.claims.is_imported);
        self.metadata_mut(pos)?.fields = fields;
        Some(())
    }

    /// Adds a region, or replaces the one of its name.
    pub fn put_region(&mut self, region: ProtectedRegion) {
        self.claims.regions.put(&mut self.rows, region);
    }

    /// The spawn's region, if the present dimension has one.
    pub fn spawn_region(&self) -> Option<Region> {
        self.access().spawn_area()
    }

    /// The claims and regions near a player of the present dimension, coloured by whose they are.
    pub fn outlines_around(&self, player: &Player) -> Vec<Outline> {
        let (here, feet) = (self.view.dimension, NodePos::containing(player.body.position));
        let near = Region::at(feet).grown(OUTLINED_NODES);
        let mut estates =
            Vec::from_iter(Plot::touching(here, near).filter_map(|it| self.claims.estate_at(it)));
        estates.sort_by_key(|it| it.owner.identity());
        estates.dedup_by_key(|it| &it.owner);
        let claimed = estates
            .into_iter()
            .flat_map(|it| it.boxes(here).into_iter().map(move |area| (area, Zone::Claim(it))));
        let regions = self.claims.regions_in(here, near).map(|it| (it.area, Zone::Region(it)));
        let spawn = self.spawn_region().map(|it| (it, Zone::Region(self.claims.regions.spawn())));
        let all = claimed.chain(regions).chain(spawn);
        let mut found = Vec::from_iter(all.filter(|(area, _)| area.intersection(near).is_some()));
        found.sort_by_key(|(area, _)| {
            (feet.0.clamp(area.min().0, area.max().0) - feet.0).length_squared()
        });
        let outline = |(area, zone): (Region, Zone)| {
            let is_servers = matches!(zone, Zone::Region(it) if it.owners.is_empty());
            let whose =
                if zone.has_member(visitor(player)) { 0 } else { 2 - usize::from(is_servers) };
            Outline { corners: [area.min(), area.max()], colour: OUTLINE_COLOURS[whose] }
        };
        found.into_iter().take(OUTLINES_MAX).map(outline).collect()
    }

    /// What to store of a player who owns something, so that the next holder of their name does not.
    pub fn holder_of(&self, name: &PlayerName) -> String {
        match protection::holder_mark(&self.storage, name) {
            0 => name.to_string(),
            mark => format!("{name}@{mark}"),
        }
    }

    /// Each name that has changed hands, with a number that is higher for each later deletion of its account.
    pub fn deleted_accounts(&self) -> Vec<(PlayerName, u64)> {
        protection::deleted_accounts(&self.storage)
    }

    /// The audit log's entries under that name are of an earlier holder if their serial is lower.
    pub fn first_audit_serial(&self, name: &PlayerName) -> u64 {
        protection::first_audit_serial(&self.storage, name)
    }

    /// Whether a stored record is that of whoever has its name now.
    pub fn is_of_present_holder(&self, record: &PlayerRecord) -> bool {
        protection::is_of_present_holder(&self.storage, record)
    }

    /// No rule can carry a player's edit past a claim, whether or not it has thought to ask. But a door that
    /// they may use can swing.
    #[inline]
    pub(super) fn bars_edit(&self, pos: NodePos, old: Node, new: Node) -> bool {
        let Cause::Player(name) = self.cause() else { return false };
        self.bars(Some(name), pos, Flag::Build) && {
            let flag = self.use_flag(old.content);
            flag != self.use_flag(new.content) || self.bars(Some(name), pos, flag)
        }
    }

    /// As [`admits_use`](Self::admits_use), but the border does not count, and the player is told nothing.
    pub(super) fn is_usable_by(&self, id: EntityId, pos: NodePos) -> bool {
        self.barrier_for(self.player(id), pos, self.use_flag(self.node(pos).content)).is_none()
    }

    pub(crate) fn barrier_for(
        &self,
        player: Option<&Player>,
        pos: NodePos,
        flag: Flag,
    ) -> Option<Barrier<'_>> {
        let barrier = self.access().barrier(pos, flag, player.map(visitor));
        barrier.filter(|_| !player.is_some_and(|it| it.is_warden))
    }

    fn bars(&self, name: Option<&PlayerName>, pos: NodePos, flag: Flag) -> bool {
        let absent = name.map(|name| Visitor { name, rights: None });
        // Finding the player takes longer than finding that nothing is in anybody's way.
        self.access().barrier(pos, flag, absent).is_some()
            && name
                .and_then(|name| self.players.named(name))
                .is_none_or(|(_, player)| self.barrier_for(Some(player), pos, flag).is_some())
    }

    fn use_flag(&self, content: ContentId) -> Flag {
        let groups = &self.registry.nodes.def(content).groups;
        let flags = [(USE_GROUP, Flag::Use), (CHEST_GROUP, Flag::Chests)];
        flags
            .into_iter()
            .find(|(group, _)| groups.contains_key(*group))
            .map_or(Flag::Build, |it| it.1)
    }

    pub(crate) fn access(&self) -> Access<'_> {
        Access {
            claims: &self.claims,
            dimension: self.view.dimension,
            nodes: &self.dimension().nodes,
            spawn: self.spawn.position,
            storage: &self.storage,
        }
    }
}

fn visitor(player: &Player) -> Visitor<'_> {
    Visitor { name: &player.name, rights: Some(&player.rights) }
}
