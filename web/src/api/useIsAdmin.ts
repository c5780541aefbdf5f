import { useQuery } from "@tanstack/react-query";
import { me } from "./queries";

/** Tells whether the person who is signed in is an administrator. */
export function useIsAdmin() {
  return useQuery(me).data?.role === "admin";
}
