-- The items that a node turns into.

local stacks, nodes = import("items/stack"), import("items/registry").nodes

local drops = {}

local function has_group(tool, group)
	return core.get_item_group(tool, group) ~= 0
end

local function suits(entry, tool)
	if not entry.tools and not entry.tool_groups then
		return true
	end
	for _, name in ipairs(tool and entry.tools or {}) do
		if name == tool or string.sub(name, 1, 1) == "~" and string.find(tool, string.sub(name, 2)) then
			return true
		end
	end
	for _, wanted in ipairs(tool and entry.tool_groups or {}) do
		local has_all = true
		for _, group in ipairs(type(wanted) == "table" and wanted or {wanted}) do
			has_all = has_all and has_group(tool, group)
		end
		if has_all then
			return true
		end
	end
	return false
end

function core.get_node_drops(node, tool)
	node = type(node) == "table" and node or {name = node}
	local def = nodes[node.name]
	local drop, colour = def and def.drop, def and core.strip_param2_color(node.param2 or 0, def.paramtype2)
	if drop == nil then
		return {colour and core.itemstring_with_palette(node.name, colour) or node.name}
	elseif type(drop) ~= "table" then
		return {drop ~= "" and drop or nil}
	end
	local items, lists = {}, 0
	for _, entry in ipairs(drop.items or {}) do
		if suits(entry, tool) and ((entry.rarity or 1) <= 1 or math.random(entry.rarity) == 1) then
			for _, item in ipairs(entry.items) do
				items[#items + 1] = entry.inherit_color and colour and core.itemstring_with_palette(item, colour) or item
			end
			lists = lists + 1
			if lists == drop.max_items then
				break
			end
		end
	end
	return items
end

-- Lets the node write into its drops.
function drops.preserve_metadata(pos, node, items)
	local def = nodes[node.name]
	if not def or not def.preserve_metadata then
		return items
	end
	local made = {}
	for index, item in pairs(items) do
		made[index] = stacks.ItemStack(item)
	end
	def.preserve_metadata(vector.copy(pos), table.copy(node), core.get_meta(pos):to_table().fields, made)
	return made
end

function drops.scatter(pos, item)
	local function shift()
		return (math.random() - 0.5) / 2
	end
	core.add_item(vector.offset(pos, shift(), shift(), shift()), item)
end

return drops
