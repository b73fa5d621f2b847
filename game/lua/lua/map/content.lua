-- Content ids. `ids` and `names` hold the engine's, which mods see moved up by 126, so that air, `ignore` and unknown
-- nodes have Luanti's numbers. A world's stored names keep their ids, and others get theirs when first asked for.

local registry, read, package = import("items/registry"), import("base/read"), import("base/package")
local nodes, aliases = registry.nodes, core.registered_aliases

local SHIFT = 126
local IDS_MAX = 32768

local ids, names, count = {}, {}, 0
local content = {SHIFT = SHIFT, AIR = 0, IGNORE = 1, ids = ids, names = names}
core.CONTENT_UNKNOWN, core.CONTENT_AIR, core.CONTENT_IGNORE = SHIFT - 1, SHIFT, SHIFT + 1

local function add(name)
	if count == IDS_MAX then
		error("a world can have " .. IDS_MAX .. " kinds of node", 0)
	end
	ids[name], names[count], count = count, name, count + 1
	return count - 1
end

function content.open(stored)
	for _, name in ipairs(stored[1] and stored or {"air", "ignore"}) do
		add(name)
	end
	content.stored_count = count
end

-- Nil if there is no such node.
function content.find(name)
	name = aliases[name] or name
	return ids[name] or not package.is_loaded and rawget(nodes, name) and add(name) or nil
end

function content.id(name)
	return not aliases[name] and ids[name] or content.find(name) or error("there is no node " .. tostring(name), 3)
end

function content.assign_rest()
	for _, name in ipairs(registry.node_order) do
		content.find(name)
	end
end

-- By id.
function content.all_names()
	return table.move(names, 0, count - 1, 1, {})
end

function core.get_content_id(name)
	return name == "unknown" and SHIFT - 1 or content.id(name) + SHIFT
end

function core.get_name_from_content_id(id)
	return names[id - SHIFT] or "unknown"
end

local members

-- The ids of the nodes in each group. Groups are read once the mods have loaded.
local function group_members(group)
	if not members then
		members = {}
		for id = 0, count - 1 do
			for name, rating in pairs(rawget(nodes, names[id]) and nodes[names[id]].groups or {}) do
				if rating ~= 0 then
					members[name] = members[name] or {}
					table.insert(members[name], id)
				end
			end
		end
	end
	return members[group] or {}
end

-- The ids that a name, a "group:name" or a list of those stands for.
function content.matching(wanted)
	local found, is_found = {}, {}
	for _, name in pairs(read.list(wanted)) do
		local group = type(name) == "string" and string.match(name, "^group:(.*)")
		for _, id in ipairs(group and group_members(group) or {content.find(name)}) do
			found[#found + 1], is_found[id] = not is_found[id] and id or nil, true
		end
	end
	return found
end

local old_ids

-- As `matching`, with the ids of stored names that have become aliases of these, which blocks may still hold.
function content.matching_stored(wanted)
	if not old_ids then
		old_ids = {}
		for id = 0, count - 1 do
			local new = aliases[names[id]] and content.find(names[id])
			if new then
				old_ids[new] = table.insert_all({id}, old_ids[new] or {})
			end
		end
	end
	local found = content.matching(wanted)
	for index = 1, #found do
		table.insert_all(found, old_ids[found[index]] or {})
	end
	return found
end

return content
