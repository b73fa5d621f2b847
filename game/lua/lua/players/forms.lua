-- The formspecs that players have open, and what they send from them.
--
-- A form is {name, text, spec}, with `pos` if it is a node's. `spec` is `Formspec` of `src/look/formspec`, and `shown` is
-- what reads an answer to it.

local read, guard, callbacks = import("base/read"), import("base/guard"), import("base/callbacks")
local players, inventories, active = import("players/list"), import("items/inventory"), import("objects/active")
local speech, nodes, reach = import("players/speech"), import("map/nodes"), import("players/reach")
local of_player = active.methods_for("name")

local FIRST_INVENTORY = "size[8,7.5]list[current_player;main;0,3.5;8,4;]list[current_player;craft;3,0;3,3;]"
	.. "listring[]list[current_player;craftpreview;7,1;1,1;]"

callbacks.define("on_player_receive_fields", "on_player_receive_fields", true)

local forms = {}

function forms.current(player)
	return player.form or player.inventory_form
end

-- The inventory that a form means by a location, if the player may use it.
function forms.owner(player, location)
	local form = forms.current(player)
	local kind, rest = string.match(location, "^([^:]*):?(.*)$")
	local pos = kind == "nodemeta" and core.string_to_pos(rest) or (kind == "context" or kind == "current_name") and form.pos
	if pos then
		return inventories.of_node(read.node_pos(pos))
	elseif kind == "detached" then
		local owner = inventories.detached[rest]
		return owner and (owner.only_for or player.name) == player.name and owner or nil
	end
	return (kind == "current_player" or kind == "player" and rest == player.name) and player.owner or nil
end

local function engine_owner(owner)
	return {read.int(owner[1]), read.int(owner[2]), read.int(owner[3]), read.int(owner[4])}
end

-- Tells the engine which slots the player sees.
function forms.show_slots(player)
	local lists, lifted = {}, player.lifted
	for _, list in ipairs(forms.current(player).spec.lists) do
		local owner = list.grid and forms.owner(player, list.location)
		lists[#lists + 1] = owner
			and {grid = list.grid, owner = engine_owner(owner), name = list.name, first = list.first, count = list.count}
			or nil
	end
	host.show_slots(player.id, lists, lifted and {owner = engine_owner(lifted.owner), name = lifted.list, index = lifted.index, count = lifted.count})
end

-- Returns the form. With no name it is the inventory's. The same form is sent again only in answer to the player.
local function send(player, old, name, text, pos)
	local prefix, language = player.form_prefix or "", player.language
	if old and old.name == (name or "") and old.text == text and old.prefix == prefix and old.pos == pos and not old.awaits_answer then
		return old
	end
	local function translate(words) return speech.translate(language, words) end
	local spec, shown = host.show_form(player.id, name, text, prefix, translate, function(item) return speech.stack(language, item) end)
	return {name = name or "", text = text, prefix = prefix, pos = pos, spec = spec, shown = shown}
end

local function show(player, name, text, pos)
	if player.form and (player.form.name ~= name or player.form.pos ~= pos) then
		player.lifted, player.has_left_form = nil, true
	end
	player.form = send(player, player.form, name, text, pos)
	forms.show_slots(player)
end

-- The client has closed it.
function forms.forget(player)
	player.form, player.lifted, player.has_left_form = nil, nil, true
	host.close_form(player.id, false)
	forms.show_slots(player)
end

local function close(player)
	host.close_form(player.id, true)
	forms.forget(player)
end

function core.show_formspec(player_name, name, text)
	local player = players.by_name[player_name]
	name, text = read.string(name, "a form's name"), read.string(text, "a formspec")
	if player and text ~= "" then
		show(player, name, text)
	elseif player and player.form and (name == "" or name == player.form.name) then
		close(player)
	end
	return player ~= nil
end

function core.close_formspec(player_name, name)
	return core.show_formspec(player_name, name, "")
end

function of_player.set_inventory_formspec(player, text)
	text = read.string(text or FIRST_INVENTORY, "a formspec")
	local old = player.inventory_form
	player.inventory_form = send(player, old, nil, text)
	if player.inventory_form ~= old then
		forms.show_slots(player)
	end
end

function of_player.get_inventory_formspec(player)
	return player.inventory_form.text
end

function of_player.set_formspec_prepend(player, text)
	player.form_prefix = read.string(text, "a formspec")
	of_player.set_inventory_formspec(player, player.inventory_form.text)
end

function of_player.get_formspec_prepend(player)
	return player.form_prefix or ""
end

-- Nil if the node has none. In it ${key} stands for a field's value, which stays text.
local function node_formspec(pos)
	local meta = core.get_meta(pos)
	local text = meta:get("formspec")
	return text and (string.gsub(text, "%${([%w_:]+)}", function(key)
		return core.formspec_escape(meta:get_string(key))
	end))
end

-- Returns whether the node has a form.
function forms.show_node(player, pos)
	local text = node_formspec(pos)
	if text then
		show(player, "", text, pos)
	end
	return text ~= nil
end

function forms.step(player)
	local form = player.form
	local text = form and form.pos and (node_formspec(form.pos) or false)
	if text == false then
		close(player)
	elseif text and text ~= form.text then
		show(player, "", text, form.pos)
	end
end

local function deliver(player, form, fields)
	if not form.pos then
		return callbacks.first(core.registered_on_player_receive_fields, player.ref, form.name, fields)
	end
	local def = nodes.def_at(read.node_pos(form.pos))
	if def and def.on_receive_fields and reach.may_use(player, form.pos) then
		guard.call(def.mod_origin, "on_receive_fields", def.on_receive_fields, vector.copy(form.pos), "", fields, player.ref)
	end
end

-- For a client that has closed what it may not.
function forms.show_again(player)
	local form = player.form
	if form then
		form.awaits_answer = true
		show(player, form.name, form.text, form.pos)
	end
end

function forms.closed(player)
	local form = forms.current(player)
	forms.forget(player)
	deliver(player, form, {quit = "true"})
end

-- Only what the form has can be sent.
function forms.submitted(player, used, sent)
	local form = forms.current(player)
	local answer = host.read_submission(form.shown, used, sent)
	if type(answer) ~= "table" then
		return
	elseif answer.closes then
		close(player)
	end
	form.awaits_answer = true
	deliver(player, form, answer.fields)
end

return forms
