//! One player in a world.

use std::{net::IpAddr, sync::Arc};

use arrayvec::ArrayString;
use glam::DVec3;
use loam_items::{HOTBAR_SLOTS, Inventory, MAIN_LIST, Slot, Stack};
use loam_physics::{Aabb, Body, Buttons, Input, Look, Stance};
use loam_protocol::{
    Abilities, Appearance, EntityId, Event, Figure, Form, FormId, Mount, PlayerName, Pose,
    Privileges, Rights, Vitals,
};
use loam_voxel::{NodeBox, NodePos};

use super::{PlayerRecord, Role, controls::Controls, hearing::Hearing};
use crate::{entities::Entity, map::DimensionId, metadata::Fields};

/// The model that players are drawn with.
pub(crate) const PLAYER_MODEL: &str = "player";

/// Nodes of reach that allow for a body that has moved on since the click.
const REACH_SLACK: f64 = 1.0;

/// Whatever a game changes here reaches the client at the end of the tick.
#[derive(Debug)]
pub struct Player {
    pub name: PlayerName,
    /// Move it with [`World::teleport`](crate::World::teleport).
    pub body: Body,
    pub look: Look,
    pub abilities: Abilities,
    /// The game's own values, saved with the player.
    pub fields: Fields,
    /// Set by the host while the client lacks the land around, so that it is not pushed on blindly.
    pub awaits_land: bool,
    /// Set by the host for those whom neither claims, regions nor locks hold back.
    pub is_warden: bool,
    /// Set by the host, from before [`Game::on_joined`](crate::Game::on_joined).
    pub rights: Arc<Rights>,
    /// Set by the host, at the same time as `rights`.
    pub client: ClientInfo,
    /// A texture that is worn in place of the player's own skin, such as a team's. It is not saved.
    pub uniform: Option<String>,
    /// How the player is shown in place of the usual model, and the name tag that goes with that. It is not saved.
    pub costume: Option<(Figure, Option<String>)>,
    /// A clip of the usual model that is held, and perhaps a look that is shown in place of their own. It is not saved.
    pub held_pose: Option<(&'static str, Option<Look>)>,
    pub(crate) hotbar_slots: u8,
    pub(crate) dimension: DimensionId,
    pub(crate) mount: Option<Entity>,
    pub(crate) role: Role,
    pub(crate) following: Option<EntityId>,
    pub(crate) vitals: Vitals,
    pub(crate) inventory: Inventory,
    pub(crate) selected: u8,
    pub(crate) skin: Option<String>,
    /// Set by the host: a texture that the player has brought, which is worn in place of `skin`.
    pub own_skin: Option<String>,
    /// Where the player last stood on land that they may enter.
    pub(crate) admitted_at: Option<(DimensionId, DVec3)>,
    pub(crate) input: Input,
    pub(crate) controls: Controls,
    pub(crate) hearing: Hearing,
    /// The node being dug, and how many inputs had been taken when that began.
    pub(crate) digging: Option<(NodePos, u64)>,
    /// How many inputs had been taken when the use of the item in hand began.
    pub(crate) using_since: Option<u64>,
    pub(crate) inventory_form: Option<Form>,
    /// A form that the server showed, and the node whose inventory it opens.
    shown_form: Option<(Form, Option<NodePos>)>,
    /// The id of that form, or of the last.
    form_id: FormId,
    inventory_view: Option<InventoryView>,
    sent: Sent,
}

/// What the host knows of a player's connection and account.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClientInfo {
    pub privileges: Privileges,
    /// `None` for a connection that has none.
    pub address: Option<IpAddr>,
    /// As it was on joining.
    pub latency_ms: u16,
    /// The locale that the player reads, such as `pt_BR`. It may be empty.
    pub language: ArrayString<8>,
    /// How many files the client says that it has had by [`Event::AddMedia`].
    pub media_received: u32,
}

/// What a client is shown in the slots of its forms, by a game that makes the moves itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InventoryView {
    /// Shown in place of the player's own inventory.
    pub player: Option<Inventory>,
    /// Shown in the grids of [`Holder::Opened`](loam_items::Holder::Opened).
    pub opened: Option<Inventory>,
}

/// What the client has last been sent.
#[derive(Debug, Default)]
struct Sent {
    inventory: bool,
    abilities: Option<Abilities>,
    vitals: Option<Vitals>,
    serial: u32,
}

impl Player {
    pub(crate) fn new(mut record: PlayerRecord, role: Role, skin: Option<String>) -> Self {
        // Whatever wrote the record, the slot in hand must exist.
        record.inventory.ensure_list(MAIN_LIST, HOTBAR_SLOTS);
        record.selected = record.selected.min(HOTBAR_SLOTS as u8 - 1);
        let mut body = Body::at(record.position);
        (body.velocity, body.fallen, body.mobility) =
            (record.velocity, record.fallen, record.mobility);
        body.stance.set(Stance::FLYING, record.flying);
        body.ride = record.mount.as_ref().and_then(|mount| mount.ride);
        Self {
            name: record.name,
            body,
            look: record.look,
            abilities: record.abilities,
            fields: record.fields,
            awaits_land: true,
            is_warden: false,
            rights: Arc::default(),
            client: ClientInfo::default(),
            own_skin: None,
            admitted_at: None,
            uniform: None,
            costume: None,
            held_pose: None,
            hotbar_slots: HOTBAR_SLOTS as u8,
            dimension: record.dimension,
            mount: record.mount,
            role,
            following: None,
            vitals: record.vitals,
            inventory: record.inventory,
            selected: record.selected,
            skin,
            input: Input::default(),
            controls: Controls::default(),
            hearing: Hearing::default(),
            digging: None,
            using_since: None,
            inventory_form: None,
            shown_form: None,
            form_id: FormId::default(),
            inventory_view: None,
            sent: Sent::default(),
        }
    }

    /// What is saved of the player.
    pub fn record(&self) -> PlayerRecord {
        PlayerRecord {
            name: self.name.clone(),
            dimension: self.dimension,
            mount: self.mount.clone(),
            position: self.body.position,
            velocity: self.body.velocity,
            fallen: self.body.fallen,
            flying: self.body.stance.contains(Stance::FLYING),
            look: self.look,
            mobility: self.body.mobility,
            abilities: self.abilities,
            vitals: self.vitals,
            inventory: self.inventory.clone(),
            selected: self.selected,
            fields: self.fields.clone(),
        }
    }

    /// The dimension that the player is in, which need not be the one that a hook is shown.
    pub fn dimension(&self) -> DimensionId {
        self.dimension
    }

    /// The name that others see. Only for the host of a game can it differ from `name`.
    pub(crate) fn shown_name(&self) -> &PlayerName {
        self.rights.title.shown_name(&self.name)
    }

    /// Also sets `is_warden` and the client's privileges.
    pub fn set_rights(&mut self, rights: Arc<Rights>) {
        (self.client.privileges, self.is_warden) =
            (rights.privileges, rights.bypasses_protection());
        self.rights = rights;
    }

    /// The role stays the same until the player leaves.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The texture that the player has chosen.
    pub fn skin(&self) -> Option<&str> {
        self.own_skin.as_deref().or(self.skin.as_deref())
    }

    /// Whether the use of the item in hand has begun, as with a bow that is being drawn.
    pub fn is_using(&self) -> bool {
        self.using_since.is_some()
    }

    /// Change health with [`Ctx::damage`](crate::Ctx::damage) and [`Ctx::heal`](crate::Ctx::heal).
    pub fn vitals(&self) -> Vitals {
        self.vitals
    }

    /// The dead stay in the world until they respawn.
    pub fn is_alive(&self) -> bool {
        self.vitals.health > 0
    }

    /// Alive, and not merely watching.
    pub fn is_present(&self) -> bool {
        self.is_alive() && !self.abilities.only_watches && self.role != Role::Observer
    }

    /// The slot of the main list that is in hand.
    pub fn held_slot(&mut self) -> &mut Slot {
        let index = usize::from(self.selected);
        self.inventory_mut().ensure_list(MAIN_LIST, index + 1);
        &mut self.inventory.list_mut(MAIN_LIST)[index]
    }

    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    /// The client is then sent the whole inventory again.
    pub fn inventory_mut(&mut self) -> &mut Inventory {
        self.sent.inventory = false;
        &mut self.inventory
    }

    /// The stack in hand.
    pub fn held(&self) -> Option<&Stack> {
        self.inventory.stack(MAIN_LIST, self.selected.into())
    }

    /// The number of the input that the body last took.
    pub fn last_input(&self) -> u32 {
        self.controls.last_input
    }

    /// The controls that the body last took.
    pub fn input(&self) -> Input {
        self.input
    }

    /// How many inputs the body has taken, each a sixtieth of a second, which no client can speed up.
    pub fn inputs_taken(&self) -> u64 {
        self.controls.inputs_taken
    }

    /// The hotbar slot in hand.
    pub fn selected_slot(&self) -> usize {
        self.selected.into()
    }

    /// From now on the engine leaves the cursor and the crafting grid alone when a form closes.
    pub fn set_inventory_view(&mut self, view: InventoryView) {
        if self.inventory_view.as_ref() != Some(&view) {
            self.inventory_view = Some(view);
            self.resend_inventory();
        }
    }

    /// The engine makes the moves again.
    pub fn clear_inventory_view(&mut self) {
        self.inventory_view = None;
        self.resend_inventory();
    }

    pub(crate) fn has_inventory_view(&self) -> bool {
        self.inventory_view.is_some()
    }

    /// What others are sent every tick.
    pub fn pose(&self) -> Pose {
        Pose {
            position: self.body.position,
            look: self.held_pose.and_then(|(_, look)| look).unwrap_or(self.look),
            stance: self.body.stance,
            swinging: self.input.buttons.contains(Buttons::SWING),
        }
    }

    /// What others are sent when it changes.
    pub fn appearance(&self) -> Appearance {
        let model = |texture: &str| Figure::Model {
            model: match self.held_pose {
                Some((clip, _)) => format!("{PLAYER_MODEL}#{clip}"),
                None => PLAYER_MODEL.to_owned(),
            },
            texture: texture.to_owned(),
        };
        let size = self.body.aabb().max - self.body.aabb().min;
        let (figure, name_tag) = match &self.costume {
            Some(costume) if !self.abilities.only_watches => costume.clone(),
            _ if !self.is_present() => (Figure::Hidden, None),
            _ => (
                self.uniform.as_deref().or(self.skin()).map_or(Figure::Hidden, model),
                Some(self.shown_name().to_string()),
            ),
        };
        Appearance {
            figure,
            name_tag,
            held: self.held().map(|stack| stack.kind().to_owned()),
            scale: 1.0,
            size: self.is_present().then_some([size.x as f32, size.y as f32]),
            mount: self.mount.as_ref().and_then(shown_mount),
        }
    }

    pub(crate) fn reaches(&self, pos: NodePos) -> bool {
        let distance = Aabb::of_node(pos, NodeBox::FULL).distance_to(self.body.eye());
        distance <= f64::from(self.abilities.reach) + REACH_SLACK
    }

    /// The form whose slots and buttons the player can touch now.
    pub(crate) fn current_form(&self) -> Option<&Form> {
        self.shown_form.as_ref().map(|(form, _)| form).or(self.inventory_form.as_ref())
    }

    /// Whether that is the form which the player has open, or with none open their inventory's.
    pub fn has_open(&self, form: FormId) -> bool {
        form == self.open_form()
    }

    /// See [`has_open`](Self::has_open).
    pub fn open_form(&self) -> FormId {
        if self.shown_form.is_some() { self.form_id } else { FormId::default() }
    }

    /// The node whose form the player has open.
    pub fn opened_node(&self) -> Option<NodePos> {
        self.shown_form.as_ref().and_then(|&(_, node)| node)
    }

    /// Returns the form's id, which is a new one unless that form is open already.
    pub(crate) fn show_form(&mut self, form: Form, node: Option<NodePos>) -> FormId {
        let is_open = matches!(&self.shown_form, Some((old, old_node)) if old.name == form.name && *old_node == node);
        if !is_open {
            self.form_id.0 += 1;
            self.resend_inventory();
        }
        self.shown_form = Some((form, node));
        self.form_id
    }

    pub(crate) fn hide_form(&mut self) {
        self.shown_form = None;
    }

    /// The client will be sent its inventory again, and that of the node which it has open.
    pub(crate) fn resend_inventory(&mut self) {
        self.sent.inventory = false;
    }

    /// Forgets what belonged to the dimension that the player leaves.
    pub(crate) fn cross_to(&mut self, dimension: DimensionId, position: DVec3) {
        (self.dimension, self.body.position, self.awaits_land) = (dimension, position, true);
        (self.hearing, self.digging) = Default::default();
        self.resend_inventory();
        self.controls.start_afresh();
    }

    /// Tells the client what it does not know yet. The acknowledgement comes last.
    pub(crate) fn send_changes(&mut self, opened: Option<&Inventory>, mut send: impl FnMut(Event)) {
        let serial = self.controls.last_serial;
        if self.sent.abilities.replace(self.abilities) != Some(self.abilities) {
            send(Event::Abilities(self.abilities));
        }
        if self.sent.vitals.replace(self.vitals) != Some(self.vitals) {
            send(Event::Vitals(self.vitals));
        }
        if !std::mem::replace(&mut self.sent.inventory, true) {
            let view = self.inventory_view.clone().unwrap_or_default();
            let player = view.player.unwrap_or_else(|| self.inventory.clone());
            let opened = view.opened.or_else(|| opened.cloned());
            send(Event::Inventory { serial, player, opened, selected: self.selected });
        }
        if std::mem::replace(&mut self.sent.serial, serial) != serial {
            send(Event::Acted { serial });
        }
    }
}

/// What others are shown of a player's mount.
fn shown_mount(mount: &Entity) -> Option<Box<Mount>> {
    Some(Box::new(Mount { figure: mount.appearance.figure.clone(), ride: mount.ride? }))
}
