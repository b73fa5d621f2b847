//! The parts of the rules, made once for a world. Each is handed what it needs, and none sees the rest.

use std::{rc::Rc, sync::Arc};

use loam_protocol::EntityId;
use loam_voxel::NodeRegistry;

use super::entities::EntityKinds;
use crate::{
    circuits::Circuits,
    combat::{explosions::Explosions, hits::Combat},
    content::Catalog,
    creatures::{Creatures, species::Bestiary},
    dimensions::travel::Travel,
    feedback::{ambience::Ambience, hud::Hud},
    gear::{effects::Effects, enchanting::Enchanting},
    imported::StandIns,
    items::{drops::DropTables, fishing::Fishing},
    nodes::{brewing::Brewing, furnace::Smelting, kinds::NodeKinds, stations::Visitors},
    players::{advancements::Advancements, sleep::Sleep},
    sites::Sites,
    villages::trade::Trade,
    weather::WeatherEffects,
};

pub(super) struct Systems {
    pub(super) nodes: Rc<NodeKinds>,
    pub(super) tables: Rc<DropTables>,
    pub(super) bestiary: Rc<Bestiary>,
    pub(super) entities: Rc<EntityKinds>,
    pub(super) stand_ins: Rc<StandIns>,
    pub(super) smelting: Smelting,
    pub(super) brewing: Brewing,
    pub(super) enchanting: Enchanting,
    pub(super) visitors: Visitors,
    pub(super) fishing: Fishing,
    pub(super) circuits: Circuits,
    pub(super) combat: Rc<Combat>,
    pub(super) explosions: Rc<Explosions>,
    pub(super) creatures: Creatures,
    pub(super) sleep: Rc<Sleep>,
    pub(super) trade: Trade,
    pub(super) sites: Sites,
    pub(super) advancements: Advancements,
    pub(super) travel: Travel,
    pub(super) weather: WeatherEffects,
    pub(super) hud: Hud,
    pub(super) ambience: Ambience,
}

impl Systems {
    pub(super) fn new(
        catalog: &Arc<Catalog>,
        stand_ins: Rc<StandIns>,
        registry: &NodeRegistry,
    ) -> Self {
        let nodes = Rc::new(NodeKinds::new(catalog, registry));
        let tables = Rc::new(DropTables::new(catalog));
        let bestiary = Rc::new(Bestiary::new(catalog));
        let entities = Rc::new(EntityKinds::new(bestiary.clone(), tables.clone()));
        let combat = Rc::new(Combat::new(entities.clone(), Effects::new(catalog)));
        let explosions = Rc::new(Explosions::new(combat.clone(), nodes.clone(), tables.clone()));
        let sleep = Rc::new(Sleep::default());
        Self {
            smelting: Smelting::new(catalog),
            brewing: Brewing::new(catalog),
            enchanting: Enchanting::new(catalog),
            visitors: Visitors::default(),
            fishing: Fishing::default(),
            circuits: Circuits::new(nodes.clone(), registry),
            creatures: Creatures::new(
                bestiary.clone(),
                nodes.clone(),
                combat.clone(),
                explosions.clone(),
            ),
            trade: Trade::new(catalog),
            sites: Sites(Arc::clone(catalog)),
            advancements: Advancements::new(catalog),
            travel: Travel::new(nodes.clone()),
            weather: WeatherEffects::new(nodes.clone(), combat.clone()),
            hud: Hud::new(nodes.clone(), sleep.clone()),
            ambience: Ambience::default(),
            nodes,
            tables,
            bestiary,
            entities,
            stand_ins,
            combat,
            explosions,
            sleep,
        }
    }

    /// Drops what was kept for a player who is leaving.
    pub(super) fn forget(&self, player: EntityId) {
        self.combat.forget(player);
        self.fishing.forget(player);
        self.sleep.forget(player);
        self.trade.forget(player);
        self.travel.forget(player);
        self.hud.forget(player);
        self.ambience.forget(player);
    }
}
