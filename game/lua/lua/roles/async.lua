-- The entries of a state that runs async jobs.

local load_snapshot, guard, transfer = import("roles/worker"), import("base/guard"), import("base/transfer")

local entries = {load = load_snapshot}

function entries.run_job(packed)
	local job, results = transfer.unpack(packed), nil
	local failure = guard.load(job.mod, function()
		results = transfer.pack(table.pack(job.run(unpack(job.arguments, 1, job.arguments.n))))
	end)
	return results or error(failure, 0)
end

return entries
