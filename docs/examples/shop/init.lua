local COIN = "loam:coin"

-- What one lot costs, and what the shop pays for one.
local WARES = {
	{lot = "loam:bread 4", costs = 2, pays = 1},
	{lot = "loam:torch 16", costs = 3, pays = 1},
	{lot = "loam:iron_ingot 4", costs = 8, pays = 5},
	{lot = "loam:diamond", costs = 40, pays = 25},
}

local function show(player, message)
	local parts = {"formspec_version[6]size[11.8,11.4]label[0.4,0.5;" .. core.formspec_escape(message) .. "]"}
	for row, ware in ipairs(WARES) do
		local lot, y = ItemStack(ware.lot), row * 1.2 - 0.1
		table.insert_all(parts, {
			("item_image[0.4,%f;1,1;%s]"):format(y, ware.lot),
			("label[1.7,%f;%s]"):format(y + 0.5, core.formspec_escape(lot:get_description())),
			("button[5.2,%f;3,1;buy%d;Buy for %d]"):format(y, row, ware.costs),
			("button[8.4,%f;3,1;sell%d;Sell for %d]"):format(y, row, ware.pays),
		})
	end
	table.insert(parts, "list[current_player;main;0.4,6.2;9,4;]")
	core.show_formspec(player:get_player_name(), "shop:counter", table.concat(parts))
end

-- Makes the whole exchange, or none of it. Returns what to tell the player.
local function trade(player, given, taken)
	local inventory = player:get_inventory()
	-- With `true`, a renamed or enchanted stack is not taken for a plain one.
	if not inventory:contains_item("main", given, true) then
		return ("You need %d × %s."):format(given:get_count(), given:get_description())
	end
	local before = inventory:get_list("main")
	inventory:remove_item("main", given, true)
	if not inventory:add_item("main", taken):is_empty() then
		inventory:set_list("main", before)
		return "You have no room for that."
	end
	core.log("action", player:get_player_name() .. " traded " .. given:to_string() .. " for " .. taken:to_string())
	return "Thank you!"
end

core.register_node("shop:counter", {
	description = "Shop Counter",
	tiles = {"planks.png^coin.png", "planks.png", "planks.png^coin.png"},
	groups = {choppy = 2},
	on_rightclick = function(_, _, player)
		show(player, "Welcome! Prices are in coins.")
	end,
})

core.register_craft({
	output = "shop:counter",
	recipe = {
		{"group:wood", COIN, "group:wood"},
		{"group:wood", "loam:chest", "group:wood"},
	},
})

core.register_on_player_receive_fields(function(player, form, fields)
	for row, ware in ipairs(form == "shop:counter" and WARES or {}) do
		if fields["buy" .. row] then
			show(player, trade(player, ItemStack(COIN .. " " .. ware.costs), ItemStack(ware.lot)))
		elseif fields["sell" .. row] then
			show(player, trade(player, ItemStack(ware.lot), ItemStack(COIN .. " " .. ware.pays)))
		end
	end
end)
