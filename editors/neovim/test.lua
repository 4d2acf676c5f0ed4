-- Run by cmd/viper/lsp_test.go, on a file with one misspelled field: mends it, renames the field, formats and saves.

local function await(what, condition)
  assert(vim.wait(60000, condition, 10), "gave up waiting for " .. what)
end

local function ask(method, params)
  params.textDocument = { uri = vim.uri_from_bufnr(0) }
  local _, reply = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)))
  return assert(reply.result, method .. " gave " .. vim.inspect(reply))
end

local function session()
  await("the error", function() return #vim.diagnostic.get(0) == 1 end)
  local found = vim.diagnostic.get(0)[1]
  local covered = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
  assert(covered == "larg", "the error is on " .. covered)

  local encoding = vim.lsp.get_active_clients()[1].offset_encoding
  local position = { line = found.lnum, character = 23 } -- inside the name, in any encoding
  local members = ask("completion", { position = position })
  assert(#members == 2 and members[2].label == "large", vim.inspect(members))

  local actions = ask("codeAction", { range = { start = position, ["end"] = position }, context = { diagnostics = {} } })
  vim.lsp.util.apply_workspace_edit(actions[1].edit, encoding)
  await("the error to go", function() return #vim.diagnostic.get(0) == 0 end)

  local hover = ask("hover", { position = position }).contents.value
  assert(hover:find("offset %d in `Pair`"), hover)
  assert(ask("definition", { position = position })[1].targetSelectionRange.start.line == 2)

  vim.lsp.util.apply_workspace_edit(ask("rename", { position = position, newName = "wide" }), encoding)
  local edits = ask("formatting", { options = { tabSize = 4, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), encoding)
  vim.cmd("write")
end

local ok, failure = pcall(session)
if not ok then
  io.stderr:write(tostring(failure), "\n")
end
vim.cmd(ok and "quitall!" or "cquit!")
