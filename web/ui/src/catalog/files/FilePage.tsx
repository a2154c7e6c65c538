import { FileX } from "lucide-react";
import { useEffect, type ReactNode } from "react";

import { Empty, Loaded, Loading } from "../../common/States";
import { toast } from "../../common/toast";
import { useWorkspace } from "../../common/workspace";
import { refreshCatalog, useFile, useFileList } from "../../server/catalogFiles";
import type { FileAddress, FileVersion, StoredEdit } from "../../server/catalogFiles";
import { describeEdit } from "../StoredEdits";
import { OvertakenEdit, StaleDraft } from "./Conflicts";
import { getDraft, setDraft, useDraft } from "./drafts";
import { FileEditor } from "./FileEditor";

interface Props {
  address: FileAddress;
  current: FileVersion;
  edit?: StoredEdit;
  onSaved: (saved: FileVersion) => void;
}

function Editable(props: Props): ReactNode {
  const { address, current, edit } = props;
  const draft = useDraft(address);

  if (draft && draft.base.etag !== current.etag) return <StaleDraft {...props} draft={draft} />;
  if (draft || current.etag) return <FileEditor {...props} draft={draft} />;
  return (
    <Empty
      icon={FileX}
      title="The catalog has no such file"
      description={edit ? describeEdit(edit) : address.path}
    >
      <button
        type="button"
        className="button"
        onClick={() => setDraft(address, { text: "", base: current })}
      >
        Create it
      </button>
    </Empty>
  );
}

/** The editor is reached only by merging the stored edit. */
function InConflict(props: Required<Props>): ReactNode {
  const resource = useFile("edits", props.address);
  const draft = useDraft(props.address);
  return (
    <Loaded subject="The stored edit" resource={resource}>
      {(stored) =>
        // With no ETag the edit has just been settled, and the list has yet to say so.
        !stored.etag || draft?.resolves === stored.etag ? (
          <Editable {...props} />
        ) : (
          <OvertakenEdit {...props} stored={stored} draft={draft} />
        )
      }
    </Loaded>
  );
}

export default function FilePage({ path }: { path: string }): ReactNode {
  const source = useWorkspace().source.name;
  const address = { source, path };
  const file = useFile("files", address);
  const list = useFileList(source);
  const edit = list.data?.edits.find((one) => one.path === path);

  useEffect(
    () => () => {
      if (getDraft({ source, path }))
        toast(
          `You have not saved ${path}. Your text is kept until you close or reload this tab.`,
          "bad",
        );
    },
    [source, path],
  );

  function onSaved(saved: FileVersion): void {
    void file.mutate(saved, { revalidate: false });
    void list.mutate((old) => old && { ...old, edits: old.edits.filter((one) => one !== edit) });
    setDraft(address, undefined);
    toast(`Saved ${path}`);
    void refreshCatalog();
  }

  if (list.isLoading) return <Loading />;
  return (
    <Loaded subject="The file" resource={file}>
      {(current) =>
        edit?.conflict ? (
          <InConflict address={address} current={current} edit={edit} onSaved={onSaved} />
        ) : (
          <Editable address={address} current={current} edit={edit} onSaved={onSaved} />
        )
      }
    </Loaded>
  );
}
