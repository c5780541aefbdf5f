export const readyMade = [
  {
    name: "Became root",
    q: "target:root type:user_start (exe:*/sudo OR exe:*/su OR exe:*/doas OR exe:*/pkexec OR exe:*/sshd* OR exe:*/login)",
  },
  { name: "Failed logins", q: "outcome:failure (type:*login* OR type:user_auth)" },
  {
    name: "Account changes",
    q: "type:add_* OR type:del_* OR type:*_mgmt OR type:*_chauthtok OR type:acct_* OR type:account_* OR type:owner_* OR type:*member*",
  },
  { name: "Reads of the trail", q: "source:cairn type:read.*" },
];
