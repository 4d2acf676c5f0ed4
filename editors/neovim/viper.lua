vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, { pattern = "*.vp", command = "setlocal filetype=viper" })

vim.api.nvim_create_autocmd("Syntax", {
  pattern = "viper",
  callback = function()
    vim.cmd([[
      runtime! syntax/python.vim
      syntax keyword pythonStatement struct union enum renum interface typedef define module cimport new defer
      syntax keyword pythonStatement switch fallthrough cif celif celse comptime export extern static virtual novirtual
      syntax match pythonStatement /\<shared\ze\s\+\%(\w\+\s\+\)*\%(class\|interface\)\>/
      syntax match pythonBuiltin /\.\@1<!\<\%(shared\|weak\)\ze\[/
      syntax keyword pythonBuiltin Optional Callable Iterator Iterable Sequence
    ]])
  end,
})

local client
vim.api.nvim_create_autocmd("FileType", {
  pattern = "viper",
  callback = function(event)
    vim.cmd([[setlocal expandtab shiftwidth=4 commentstring=#\ %s omnifunc=v:lua.vim.lsp.omnifunc]])
    local server = { name = "viper", cmd = { "viper", "lsp" }, root_dir = vim.fn.getcwd() }
    if vim.lsp.start then
      vim.lsp.start(server)
      return
    end
    client = client or vim.lsp.start_client(server) -- Neovim 0.7
    if client then
      vim.lsp.buf_attach_client(event.buf, client)
    end
  end,
})
