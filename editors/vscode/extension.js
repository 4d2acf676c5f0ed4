const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("viper").get("path");
  const documentSelector = [{ scheme: "file", language: "viper" }];
  client = new LanguageClient("viper", "Viper", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
